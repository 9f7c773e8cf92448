import type { Part } from '../archive.ts';
import type { Writer } from '../writer.ts';
import { isTrue } from '../xml.ts';
import { richText, type RichText } from './cells.ts';
import { SheetReader } from './readSheet.ts';
import { Styles } from './styles.ts';

export function readExcel(part: Part, writer: Writer): void {
	const { archive } = part;
	const workbook = archive.xml(part.name);
	const strings: RichText[] = [];
	for (const item of archive.scan(part.present('sharedStrings', 'sharedStrings.xml'), ['si']))
		if (item.name === 'si') strings.push(richText(item));
	const from1904 = workbook.children('workbookPr').some(({ attributes }) => isTrue(attributes.date1904));
	const styles = new Styles(archive.xml(part.related('styles', 'styles.xml')), from1904);
	const { fullCalcOnLoad, calcCompleted = '1' } = workbook.child('calcPr')?.attributes ?? {};
	const book = { strings, styles, writer, computeOnLoad: isTrue(fullCalcOnLoad) || !isTrue(calcCompleted) };

	for (const [index, { attributes }] of workbook.find('sheet').entries()) {
		const { name = '', state = 'visible', id } = attributes;
		if (!writer.sheet(name, state !== 'visible')) continue;
		const sheet = part.relation(id)?.part;
		if (sheet) new SheetReader(archive.part(sheet), book).write(index + 1);
		// A module of macros is listed as a sheet, with no part.
		else if (id !== '') writer.note('damagedPart');
	}
}
