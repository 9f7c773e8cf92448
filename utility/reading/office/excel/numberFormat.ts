// A number format decides what a number means: a date, a percentage, millions, a code with leading zeros. That and
// its units are kept. Its rounding and grouping are not, so that no digit is lost and a number reads one way.
import { format, isValidFormat, tokenize, type Token } from 'numfmt';
import { isoText, numberText, padded } from '../numbers.ts';

/** Takes a number as the file has it. Undefined when the format is not understood. */
export type NumberFormat = (stored: string) => string | undefined;
type Section = (value: number, digits: string) => string;

const PLACES = new Set(['ZERO', 'HASH', 'QMARK', 'GENERAL', 'TEXT']);
const LITERALS = new Set('STRING ESCAPED CHAR CURRENCY SPACE PLUS MINUS PERCENT PAREN DIGIT SLASH COMMA'.split(' '));
/** Excel allows 255. */
const MAX_CODE_LENGTH = 1024;
const DAYS_BEFORE_1904 = 1462;
/** 10000-01-01. */
const END_OF_DATES = 2_958_466;
/** A clock's time on a day this early is no date, but a sum of hours. */
const FIRST_REAL_DAY = 61;
const TESTS: Record<string, (value: number, bound: number) => boolean> = {
	'<': (value, bound) => value < bound,
	'<=': (value, bound) => value <= bound,
	'>': (value, bound) => value > bound,
	'>=': (value, bound) => value >= bound,
	'<>': (value, bound) => value !== bound,
	'=': (value, bound) => value === bound,
};

export const HIDDEN_VALUE = '(hidden)';

const count = (tokens: Token[], type: string): number => tokens.filter((token) => token.type === type).length;
const sourceOf = (tokens: Token[]): string => tokens.map(({ type, raw }) => (type === 'CONDITION' ? '' : raw)).join('');

function wordsOf(tokens: Token[]): string {
	return tokens
		.map(({ type, value }) => (type === 'LOCALE' ? value.split('-')[0] : LITERALS.has(type) ? value : ''))
		.join('');
}

function dateSection(tokens: Token[], from1904: boolean): Section {
	const fields = tokens.filter(({ type }) => type === 'DATETIME' || type === 'DURATION');
	const has = (pattern: RegExp): boolean => fields.some(({ value }) => pattern.test(value));
	const source = sourceOf(tokens);
	const elapsed = count(tokens, 'DURATION') > 0;
	// An m is minutes after hours or before seconds.
	const isMonth = ({ type, value }: Token, at: number): boolean =>
		type === 'DATETIME' &&
		/^m/i.test(value) &&
		(value.length > 2 || !(/^h/i.test(fields[at - 1]?.value ?? '') || /^s/i.test(fields[at + 1]?.value ?? '')));
	const dayParts = [has(/^[yeb]/i), has(/^dd?$/i), fields.some(isMonth)].filter(Boolean).length;
	// Words such as "UTC" or "due", and not the signs that stand between a date's parts.
	const [before, after] = [
		tokens.slice(0, tokens.indexOf(fields[0]!)),
		tokens.slice(tokens.indexOf(fields.at(-1)!)),
	].map((side) => (/[a-z]{2}/i.test(wordsOf(side)) ? wordsOf(side) : ''));
	const seconds = `:ss${count(tokens, 'ZERO') > 0 ? '.'.padEnd(count(tokens, 'ZERO') + 1, '0') : ''}`;
	return (value, digits) => {
		const day = from1904 && !elapsed ? value + DAYS_BEFORE_1904 : value;
		if (day >= END_OF_DATES || (day < 0 && !elapsed)) return (value < 0 ? '-' : '') + digits;
		const sign = value < 0 && (elapsed || dayParts === 0) ? '-' : '';
		const isDate = dayParts > 1 || (has(/^h/i) && !elapsed && value >= FIRST_REAL_DAY);
		if (isDate) return before + isoText(format(`yyyy-mm-dd"T"hh:mm${seconds}`, day)) + after;
		if (dayParts === 0 && has(/^h/i) && has(/^m/i) && !has(/^ddd|^aaa/i))
			return before + sign + isoText(format(`${elapsed ? '[hh]' : 'hh'}:mm${seconds}`, Math.abs(value))) + after;
		// One part by itself, such as the name of a month or a count of minutes.
		return sign + format(source, Math.abs(day)).trim();
	};
}

/** @param positive For a section that only negative numbers reach, the words of the first. */
function numberSection(tokens: Token[], positive: string | undefined): Section {
	const first = tokens.findIndex(({ type }) => PLACES.has(type) || type === 'POINT');
	let last = tokens.findLastIndex(({ type }) => PLACES.has(type) || type === 'POINT');
	const signed = (value: number, text: string): string => (value < 0 ? `-${text}` : text);
	if (!tokens.some(({ type }) => type !== 'QMARK' && PLACES.has(type)) && count(tokens, 'SLASH') === 0) {
		const words = wordsOf(tokens).trim();
		// A dash, or nothing, for zero. Other words stand for their number, as "Yes" does for 1.
		if (/[\p{L}\p{N}\p{So}]/u.test(words) && count(tokens, 'QMARK') === 0) return () => words;
		if (count(tokens, 'QMARK') === 0)
			return (value, digits) => (value === 0 ? '0' : `${HIDDEN_VALUE} ${signed(value, digits)}`);
	}
	const isFraction = tokens.some(({ type }, at) => type === 'SLASH' && tokens[at - 1]?.type === 'QMARK');
	while (isFraction && /^(?:SLASH|DIGIT|ZERO)$/.test(tokens[last + 1]?.type ?? '')) last++;
	const number = tokens.slice(first, last + 1);
	const plain = isFraction || count(number, 'EXP') > 0;
	const point = number.findIndex(({ type }) => type === 'POINT');
	const whole = point === -1 ? number : number.slice(0, point);
	const [least, decimals] = plain ? [1, 0] : [count(whole, 'ZERO'), count(number, 'ZERO') - count(whole, 'ZERO')];
	const thousands = tokens.reduce((sum, { type, raw }) => sum + (type === 'SCALE' ? raw.length : 0), 0);
	const power = 2 * count(tokens, 'PERCENT') - 3 * thousands;
	let [before, after] = [wordsOf(tokens.slice(0, first)), wordsOf(tokens.slice(last + 1))];

	// A colour or brackets would not be seen as a minus. Other words, such as "CR", are the sheet's own sign.
	const ownSign =
		positive !== undefined &&
		Array.from((before + after).replace(/[()\s-]/g, '')).some((sign) => !positive.includes(sign));
	const bare = positive !== undefined && !ownSign;
	if (bare) [before, after] = [before.replace(/[(-]/g, ''), after.replace(/\)|-\s*$/g, '')];
	// A telephone number, or a code in groups.
	const mask = !plain && wordsOf(number) !== '' ? sourceOf(tokens) : undefined;
	const onlyGroups = /^[\s,']*$/.test(wordsOf(number));
	return (value, digits) => {
		if (mask && value >= 0 && (Number.isInteger(value) || !onlyGroups)) return format(mask, value).trim();
		if (value === 0 && least === 0 && count(number, 'QMARK') > 0 && before.includes('-')) return '0';
		const scaled = power === 0 ? digits : numberText(Math.abs(value) * 10 ** power);
		const text = (before + padded(scaled, least, decimals) + after).trim();
		return ownSign ? text : signed(value, text);
	};
}

function conditionOf(tokens: Token[]): ((value: number) => boolean) | undefined {
	const [, operator, bound] = /^([<>=]+)(.*)/.exec(tokens.find(({ type }) => type === 'CONDITION')?.value ?? '') ?? [];
	const test = TESTS[operator ?? ''];
	return test && ((value) => test(value, Number(bound)));
}

function sectionsOf(code: string): Token[][] {
	const sections: Token[][] = [[]];
	for (const token of tokenize(code)) {
		if (token.type === 'BREAK') sections.push([]);
		else sections.at(-1)!.push(token);
	}
	return sections;
}

function attempt<Result>(action: () => Result): Result | undefined {
	try {
		return action();
	} catch {
		return undefined;
	}
}

/** ECMA-376, part 1, 18.8.31. The library throws for some codes at once, and for others only with some values. */
export function numberFormat(code: string, from1904: boolean): NumberFormat {
	const show = code.length > MAX_CODE_LENGTH ? undefined : attempt(() => compile(code, from1904));
	return (stored) => show && attempt(() => show(stored));
}

function compile(code: string, from1904: boolean): NumberFormat {
	if (!isValidFormat(code)) throw new Error('not a number format');
	const all = sectionsOf(code || 'General').slice(0, 3);
	if (all.length > 1 && count(all.at(-1)!, 'TEXT') > 0) all.pop();
	const conditions = all.map(conditionOf);
	const sections = all.map((tokens, index) => {
		// Eras alone make no date: the g of an unquoted "kg" is one.
		if (tokens.some(({ type, value }) => type === 'DURATION' || (type === 'DATETIME' && !/^g/i.test(value)))) {
			if (count(tokens, 'ZERO') + count(tokens, 'HASH') > 0 && !/s\]?\.0/i.test(sourceOf(tokens)))
				throw new Error('both a date and a number');
			return dateSection(tokens, from1904);
		}
		const condition = conditions[index];
		const negative = condition ? condition(-Number.MAX_VALUE) && !condition(0) : index === 1 && !conditions[0];
		const literal = tokens.map((token) => (token.type === 'DATETIME' ? { ...token, type: 'CHAR' as const } : token));
		const reference = index === 0 ? all[1] : all[0];
		return numberSection(literal, negative ? wordsOf(reference ?? tokens) : undefined);
	});
	conditions[0] ??= all.length > 2 ? (value) => value > 0 : (value) => all.length === 1 || value >= 0;
	conditions[1] ??= (value) => all.length === 2 || value < 0;
	return (stored) => {
		const value = Number(stored);
		// An integer keeps the digits that a double would lose.
		const digits = /^-?(?:0|[1-9]\d*)$/.test(stored) ? stored.replace('-', '') : numberText(Math.abs(value));
		const section = sections.find((_, index) => conditions[index]?.(value) ?? true);
		return section ? section(value, digits) : numberText(value);
	};
}

/** The words that a format puts before and after a text, or undefined if it hides the text. */
export function textFormat(code: string): [string, string] | undefined {
	const sections = attempt(() => sectionsOf(code)) ?? [[]];
	const tokens = sections[3] ?? sections.at(-1)!;
	const at = tokens.findIndex(({ type }) => type === 'TEXT');
	if (at !== -1) return [wordsOf(tokens.slice(0, at)), wordsOf(tokens.slice(at + 1))];
	return sections[3]?.length === 0 ? undefined : ['', ''];
}
