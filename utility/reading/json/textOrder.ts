// Texts that a person orders by what they stand for, and JMESPath by their characters.
import { compare } from './functions.ts';
import type { TextKind } from './types.ts';

const MAX_CHARS = 40;
/** Perhaps with a currency or a unit: `$1,200.50`, `9,50 €`, `12 kg`, `45%`. */
const AMOUNT = /^\s*(?:\p{Sc}|[A-Z]{3} )?\s?([+-]?\d[\d,. ]*?(?:e[+-]?\d+)?)\s?(?:\p{Sc}|%|\p{L}{1,3})?\s*$/u;
const VERSION = /^v?\d+(?:\.\d+){2,3}(?:[+-]\S+)?$|^v\d+\.\d+$/;
const YEAR_LAST = /^(\d\d?)[./-](\d\d?)[./-](\d{4})\b/;
const MONTH_AND_YEAR = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b\d{4}\b/i;
const WITH_ZONE = /^\d{4}-\d\d-\d\d[T ].*(?:Z|[+-]\d\d:?\d\d)$/;

export function amountOf(text: string): number | undefined {
	const digits = text.length <= MAX_CHARS ? AMOUNT.exec(text)?.[1]?.replaceAll(' ', '') : undefined;
	if (digits === undefined) return undefined;
	const amount = Number(
		/,\d\d?$/.test(digits) ? digits.replaceAll('.', '').replace(',', '.') : digits.replaceAll(',', '')
	);
	return Number.isNaN(amount) ? undefined : amount;
}

/** What a text stands for, as numbers of which the first counts most. */
function rankOf(text: string): { kind: TextKind; rank: number[] } | undefined {
	if (text.length > MAX_CHARS) return undefined;
	const [, first, second, year] = (YEAR_LAST.exec(text) ?? []).map(Number);
	// Day or month first: read as the day, it shows that the order of the characters cannot be relied on.
	if (year) return { kind: 'dates', rank: second! > 12 ? [year, first!, second!] : [year, second!, first!] };
	if (VERSION.test(text)) return { kind: 'versions', rank: /[\d.]+/.exec(text)![0].split('.').map(Number) };
	const amount = amountOf(text);
	if (amount !== undefined) return { kind: 'numbers', rank: [amount] };
	const time = new Date(MONTH_AND_YEAR.test(text) || WITH_ZONE.test(text) ? text : NaN);
	if (Number.isNaN(time.getTime())) return undefined;
	return { kind: 'dates', rank: [time.getUTCFullYear(), time.getUTCMonth() + 1, time.getUTCDate(), time.getTime()] };
}

/** What two texts stand for, if that goes the other way round than their characters. */
export function misordered(a: string, b: string): TextKind | undefined {
	const left = rankOf(a);
	const right = left && rankOf(b);
	if (!right || left.kind !== right.kind) return undefined;
	const order = left.rank.map((part, index) => part - (right.rank[index] ?? part)).find(Boolean) ?? 0;
	return order * compare(a, b)! < 0 ? left.kind : undefined;
}

/** The same for a function that orders `texts`. Of `max` and `min`, only a wrong winner counts. */
export function misorderedBy(name: string, texts: readonly string[]): TextKind | undefined {
	const ranked = texts.filter(rankOf).sort((a, b) => compare(a, b)!);
	if (ranked.length * 2 <= texts.length) return undefined;
	for (let index = 1; index < ranked.length; index++) {
		const other = name.startsWith('sort') ? ranked[index]! : ranked.at(-1)!;
		const kind = name.startsWith('min')
			? misordered(ranked[0]!, ranked[index]!)
			: misordered(ranked[index - 1]!, other);
		if (kind) return kind;
	}
	return undefined;
}
