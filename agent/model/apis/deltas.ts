import { isRecord, valueAt } from '../../../utility/values.ts';
import { bounded } from '../nesting.ts';
import type { JsonObject } from './api.ts';

export function recordAt(root: unknown, ...path: (string | number)[]): JsonObject {
	const part = valueAt(root, path);
	return isRecord(part) ? part : {};
}

export function recordsAt(root: unknown, key: string): JsonObject[] {
	const list = valueAt(root, [key]);
	return Array.isArray(list) ? list.filter(isRecord) : [];
}

/** Adds a piece of a streamed answer. The `texts` come in parts, and another field replaces what was there. */
export function addDelta(whole: JsonObject, delta: JsonObject, texts: readonly string[] = []): JsonObject {
	for (const [key, value] of Object.entries(delta)) {
		if (value === null || key === '__proto__') continue;
		const before = whole[key];
		if (texts.includes(key) && typeof before === 'string' && typeof value === 'string') whole[key] = before + value;
		else if (value !== '' || before === undefined) whole[key] = value;
	}
	return whole;
}

/** A call's arguments, which stream as text. What is no JSON stays text, and fails only its call. */
export function parsedInput(text: unknown): unknown {
	if (typeof text !== 'string') return text ?? {};
	try {
		return JSON.parse(bounded(text || '{}'));
	} catch {
		return text;
	}
}
