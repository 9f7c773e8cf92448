import { decodeXML } from 'entities/decode';
import type { Format } from '../types.ts';
import { textOf, unpack } from './archive.ts';
import type { OfficeFault, OfficeText } from './types.ts';

export interface OfficeJob {
	bytes: Uint8Array;
	format: Format;
	/** Against which relative links resolve. */
	url: string;
}

/** The container of files with a password, and of the formats before 2007. */
const COMPOUND_FILE = 'd0cf11e0';

/** It can take any time and memory, so it runs only in the document process. */
export async function readOffice({ bytes, format, url }: OfficeJob): Promise<OfficeText | { fault: OfficeFault }> {
	if (Buffer.from(bytes.subarray(0, 4)).toString('hex') === COMPOUND_FILE) return { fault: 'office_password' };
	try {
		const parts = unpack(bytes);
		if (!parts) return { fault: 'office_expands' };
		const title = decodeXML(/<dc:title>([^<]*)/.exec(textOf(parts['docProps/core.xml']))?.[1] ?? '');
		let text: OfficeText;
		if (parts['xl/workbook.xml']) text = await (await import('./readExcel.ts')).readExcel(parts, format);
		else text = await (await import('./readWord.ts')).readWord(parts, format, url);
		return { ...text, title: title.replace(/[\s\p{Cc}]+/gu, ' ').trim() };
	} catch {
		return { fault: 'office_damaged' };
	}
}
