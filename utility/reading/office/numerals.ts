type Numeral = (number: number) => string;

const ROMAN = Object.entries({
	m: 1000,
	cm: 900,
	d: 500,
	cd: 400,
	c: 100,
	xc: 90,
	l: 50,
	xl: 40,
	x: 10,
	ix: 9,
	v: 5,
	iv: 4,
	i: 1,
});
const ORDINAL_ENDS: Partial<Record<Intl.LDMLPluralRule, string>> = { one: 'st', two: 'nd', few: 'rd' };
/** Past this a list's number is written in digits, since letters repeat once for each round of their alphabet. */
const MAX_SPELLED = 3999;

function roman(number: number): string {
	const [letters, worth] = ROMAN.find(([, value]) => value <= number) ?? [];
	return letters ? letters + roman(number - worth!) : '';
}

/** After z comes aa, and then bb. */
const lettered =
	(alphabet: string): Numeral =>
	(number) =>
		alphabet[(number - 1) % alphabet.length]!.repeat(Math.ceil(number / alphabet.length));

const listed =
	(signs: string): Numeral =>
	(number) =>
		signs[number - 1] ?? String(number);

const upper =
	(numeral: Numeral): Numeral =>
	(number) =>
		numeral(number).toUpperCase();

function han(number: number): string {
	const digit = (value: number): string => ' 一二三四五六七八九'[value]!.trim();
	if (number > 99) return String(number);
	return (number > 19 ? digit(Math.floor(number / 10)) : '') + (number > 9 ? '十' : '') + digit(number % 10);
}

const latin = lettered('abcdefghijklmnopqrstuvwxyz');
const greek = lettered('αβγδεζηθικλμνξοπρστυφχψω');
const russian = lettered('абвгдежзиклмнопрстуфхцчшщыэюя');

/** By Word's names (ECMA-376, part 1, 17.18.59). */
const NUMERALS = new Map<string, Numeral>(
	Object.entries({
		decimal: String,
		decimalHalfWidth: String,
		decimalFullWidth: String,
		decimalZero: (number) => String(number).padStart(2, '0'),
		decimalEnclosedCircle: listed('①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳'),
		ordinal: (number) =>
			number + (ORDINAL_ENDS[new Intl.PluralRules('en', { type: 'ordinal' }).select(number)] ?? 'th'),
		'001': (number) => String(number).padStart(3, '0'),
		'0001': (number) => String(number).padStart(4, '0'),
		α: greek,
		Α: upper(greek),
		lowerLetter: latin,
		upperLetter: upper(latin),
		lowerRoman: roman,
		upperRoman: upper(roman),
		russianLower: russian,
		russianUpper: upper(russian),
		chineseCounting: han,
		chineseCountingThousand: han,
		japaneseCounting: han,
		taiwaneseCountingThousand: han,
		ideographTraditional: listed('甲乙丙丁戊己庚辛壬癸'),
		ganada: listed('가나다라마바사아자차카타파하'),
		none: () => '',
	} satisfies Record<string, Numeral>)
);

/** Undefined for a style that is not known. */
export function numeral(number: number, style: string): string | undefined {
	const write = NUMERALS.get(style);
	return write && (style === 'none' || (number > 0 && number <= MAX_SPELLED) ? write(number) : String(number));
}
