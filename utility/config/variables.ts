export type Variables = Readonly<Record<string, string | undefined>>;

/** Thrown with the rest of a sentence that starts with the setting. */
export class VariableError extends Error {}

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
const ONLY_VARIABLE = /^\$\{\w+\}$/;

/** Whether the text is one `${VARIABLE}` and nothing else, and so may be shown. */
export function isOnlyVariable(text: string): boolean {
	return ONLY_VARIABLE.test(text);
}

/** Replaces each `${VARIABLE}`, and tells `found` of its value. */
export function expandVariables(text: string, variables: Variables, found?: (value: string) => void): string {
	if (text.replace(VARIABLE, '').includes('${')) throw new VariableError('has a ${ that is not a plain ${VARIABLE}');
	return text.replace(VARIABLE, (_, name: string) => {
		const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
		if (!value?.trim()) throw new VariableError(`names the variable ${name}, which is not set or is empty`);
		found?.(value);
		return value;
	});
}
