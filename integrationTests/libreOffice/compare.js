// Each comparison gives how many things LibreOffice shows, and those of them that our text does not agree with.
import { parseDate, parseTime } from 'numfmt';

const CSV_FIELD = /"((?:[^"]|"")*)"|[^,\r\n]+/g;
const OUR_MARKS = /\((?:hidden[a-z ]*|merged|comment: .*)\)|~~|\^(?=\()|\]\(\w+:\S*\)/g;
/** What we give that is not on a printed page. */
const NOT_PRINTED =
	/^(?:## Slide \d+|Page (?:header|footer):|Background:|Chart:?|(?:Speaker notes|Comment|\[\^comment\d+\]):.*)|\[\^comment\d+\]|placeholder, not filled in|\(merged\)/gm;

const squash = (text) =>
	text
		.normalize('NFKC')
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]/gu, '');

function numberIn(text) {
	const [, before, digits, after] = /^(\D*?)(\d[\d,]*\.?\d*(?:e[+-]?\d+)?)(\D*)$/i.exec(text) ?? [];
	if (!digits) return undefined;
	const [mantissa, power = 0] = digits.replaceAll(',', '').split(/e/i);
	return {
		value: Number(`${mantissa}e${power}`) * (/[-(]/.test(before) ? -1 : 1),
		step: 10 ** (power - (mantissa.split('.')[1]?.length ?? 0)),
		zeros: /^0\d/.test(mantissa) ? mantissa.split('.')[0].length : 0,
		unit: (before + after).replace(/[\s()-]/g, ''),
	};
}

/** We write dates as ISO does, and numbers without rounding or grouping. */
function sameCell(shown, ours) {
	const [theirs, mine] = [numberIn(shown), numberIn(ours)];
	if (/^\d{4}-\d\d-\d\d$/.test(ours) && shown === ours.replaceAll('-', '')) return true;
	if (theirs && mine)
		return (
			theirs.unit === mine.unit &&
			theirs.zeros === mine.zeros &&
			Math.abs(theirs.value - mine.value) <= theirs.step * 0.501 + Math.abs(mine.value) * 1e-14
		);
	if (squash(shown) === squash(ours) || (ours === '0' && shown.includes('-') && !squash(shown))) return true;
	if (!/^\d+[-:]\d\d/.test(ours)) return false;
	const [moment, ourMoment] = [shown, ours].map((text) => (parseDate(text) ?? parseTime(text))?.value);
	return Math.abs(moment - ourMoment) < (shown.includes(':') ? 1 / 1440 : 1);
}

/** The cells of each sheet's CSV must come in the same order in ours, which repeats merged cells. */
export function compareSheets(sheets, text) {
	const ours = text.split(/^## .*/m).slice(1);
	const differences = [];
	let count = 0;
	sheets.forEach((csv, sheet) => {
		const cells = (ours[sheet] ?? '')
			.split(/[\t\n]/)
			.map((cell) => cell.replace(OUR_MARKS, '').trim())
			.filter(Boolean);
		let next = 0;
		for (const [bare, quoted] of csv.matchAll(CSV_FIELD)) {
			const shown = (quoted?.replaceAll('""', '"') ?? bare).trim();
			if (!shown) continue;
			count++;
			const found = cells.slice(next, next + 40).findIndex((cell) => sameCell(shown, cell));
			if (found === -1) differences.push(`${shown} ≠ ${cells[next]}`);
			next += found + 1;
		}
	});
	return { count, differences };
}

/** Each printed line must be in our text, with its number, and each of our words on some page. */
export function comparePages(printed, text) {
	const [theirs, ours] = [squash(printed), squash(text.replace(/\[\^comment\d+\]/g, ''))];
	const lines = printed.split(/[\n\f]/).filter(squash);
	const words = text.replace(NOT_PRINTED, '').match(/\p{L}{4,}/gu) ?? [];
	const missing = lines.filter((line) => !ours.includes(squash(line))).map((line) => `missing: ${line}`);
	const extra = [...new Set(words)].filter((word) => !theirs.includes(squash(word))).map((word) => `extra: ${word}`);
	return { count: lines.length, differences: [...missing, ...extra] };
}
