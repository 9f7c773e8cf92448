import { isoText, numberText, padded } from '../numbers.ts';
import type { Xml } from '../xml.ts';

/** One number, in any country's notation, with the words around it. */
const ONE_NUMBER = /^(\D*?)([.,]?\d(?:[\d.,'’\s]*\d)?)(E[+-]?\d+)?(\D*)$/;

/** With the digits that were rounded away, and in one notation. A code in groups, or a scaled number, stays as shown. */
function exactNumber(value: number, shown: string): string {
	if (!/[^#\s-]/.test(shown) || (value === 0 && !/[\p{L}\d]/u.test(shown))) return numberText(value);
	const [, before = '', digits, exponent, after = ''] = ONE_NUMBER.exec(shown) ?? [];
	if (digits === undefined) return shown;
	const size = Math.abs(value);
	const all = digits.replace(/\D/g, '');
	const decimals = exponent
		? 0
		: [/[.,](\d+)$/.exec(digits)?.[1]?.length ?? 0, 0].find(
				(places) => Math.abs(Number(all) / 10 ** places - size) <= 0.501 / 10 ** places + size * 1e-14
			);
	if (decimals === undefined || /\d[ .]\d{1,2}[ .]/.test(digits)) return shown;
	const text = padded(numberText(size), !exponent && all.startsWith('0') ? all.length - decimals : 1, decimals);
	// A colour or brackets would not be seen as a minus.
	return value < 0 ? `-${before.replace(/[(−-]/g, '')}${text}${after.replace(/\)|-$/g, '')}` : before + text + after;
}

/** A cell's value as a workbook of Excel's would give it, or undefined for a text. */
export function valueText({ attributes }: Xml, shown: string): string | undefined {
	const { 'value-type': type, value, 'date-value': date, 'time-value': time, 'boolean-value': truth } = attributes;
	// One part by itself, such as the name of a month or a year, stays as shown.
	if (type === 'date' && date)
		return /^(?:[\p{L}.]+|\d{1,4})$/u.test(shown)
			? shown
			: isoText(date.replace(/(?<=:\d\d)\.\d+/, /:\d\d[.,]\d/.test(shown) ? '$&' : ''));
	if (type === 'boolean') return shown || truth?.toUpperCase();
	if (type === 'time') {
		const [, sign = '', hours, minutes, seconds] = /^(-?)PT(\d+)H(\d+)M([\d.]+)S$/.exec(time ?? '') ?? [];
		if (hours && (!shown || /[AP]M/.test(shown)))
			return isoText(`${sign}${hours.padStart(2, '0')}:${minutes}:${seconds}`);
		return shown || time;
	}
	if (!value || !Number.isFinite(Number(value)) || !/^(?:float|currency|percentage)$/.test(type ?? ''))
		return undefined;
	if (type !== 'percentage')
		return exactNumber(Number(value), shown) + (!shown && attributes.currency ? ` ${attributes.currency}` : '');
	const percent = Number(value) * 100;
	return /\d/.test(shown) ? exactNumber(percent, shown) : `${numberText(percent)}%`;
}
