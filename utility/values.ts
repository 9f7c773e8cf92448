export function isRecord(value: unknown): value is Record<string, unknown> {
	return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path of own keys, or undefined where the path leaves the data. */
export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
	let value = root;
	for (const key of path) {
		if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
		value = Reflect.get(value, key);
	}
	return value;
}

/** What was thrown, as text. Harper's errors can hold an object as their message. */
export function messageOf(error: unknown): string {
	const message = isRecord(error) && 'message' in error ? error.message : error;
	return typeof message === 'string' ? message : (JSON.stringify(message) ?? 'unknown error');
}

/** The `code` of a system or library error. */
export function codeOf(error: unknown): string | undefined {
	return isRecord(error) && typeof error.code === 'string' ? error.code : undefined;
}
