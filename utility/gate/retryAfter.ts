import type { Exchange } from './net/exchange.ts';

/** `Date.parse` alone would take almost any number, and read the one form that names no zone as local time. */
function parseHttpDate(text = ''): number {
	return /^[a-z]{3}.*\d\d:\d\d:\d\d/i.test(text) ? Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text) : NaN;
}

/**
 * How long a 429 or 503 asks to be left alone, or Infinity. A date is read on the server's own clock, where it shows it.
 * https://www.rfc-editor.org/rfc/rfc9110#field.retry-after
 */
export function retryAfterMs(exchange: Pick<Exchange, 'status' | 'header'>): number {
	if (exchange.status !== 429 && exchange.status !== 503) return Infinity;
	const value = exchange.header('retry-after')?.trim() ?? '';
	if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value) * 1000;
	const waitMs = parseHttpDate(value) - (parseHttpDate(exchange.header('date')) || Date.now());
	return Number.isNaN(waitMs) ? Infinity : Math.max(0, waitMs);
}
