import type { Format } from '../types.ts';
import { Archive, Refusal, type Part } from './archive.ts';
import { readExcel } from './excel/readExcel.ts';
import { readOpenDocument } from './openDocument/readOpenDocument.ts';
import { readSlides } from './readSlides.ts';
import type { OfficeFault, OfficeText } from './types.ts';
import { readWord } from './word/readWord.ts';
import { Writer } from './writer.ts';

export interface OfficeJob {
	bytes: Uint8Array;
	format: Format;
	/** Against which relative links resolve. */
	url: string;
}

/** The container of files with a password, and of the formats before 2007. */
const COMPOUND_FILE = 'd0cf11e0';
/** Each with the usual name of its main part, and the others that writers give it. */
const READERS: [string, RegExp, (part: Part, writer: Writer) => void][] = [
	['xl/workbook.xml', /\bxl\/.*\.xml$|workbook\.xml$/i, readExcel],
	['word/document.xml', /\bword\/|document\d*\.xml$/i, readWord],
	['ppt/presentation.xml', /\bppt\/|presentation\.xml$/i, readSlides],
];

/** Writes a file's text, and gives its title. */
function read(archive: Archive, writer: Writer): string | undefined {
	const named = archive.part('').related('officeDocument');
	for (const [usual, pattern, reader] of READERS) {
		const main = [named, usual].find((name) => name && pattern.test(name) && archive.has(name));
		if (!main) continue;
		reader(archive.part(main), writer);
		return archive.optional('docProps/core.xml').child('title')?.text;
	}
	readOpenDocument(archive, writer);
	return archive.optional('meta.xml').child('meta', 'title')?.text;
}

/** It can take any time and memory, so it runs only in the document process. */
export async function readOffice({ bytes, format, url }: OfficeJob): Promise<OfficeText | { fault: OfficeFault }> {
	const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
	if (file.toString('hex', 0, 4) === COMPOUND_FILE) return { fault: 'office_password' };
	try {
		const archive = await Archive.open(file);
		const writer = new Writer(format, url);
		const title = read(archive, writer) ?? '';
		if (archive.damaged.size > 0) writer.note('damagedPart', archive.damaged.size);
		if (archive.damaged.size > 0 && writer.empty) return { fault: 'office_damaged' };
		return { ...writer.finish(), title: title.replace(/[\s\p{Cc}]+/gu, ' ').trim() };
	} catch (error) {
		return { fault: error instanceof Refusal ? error.fault : 'office_damaged' };
	}
}
