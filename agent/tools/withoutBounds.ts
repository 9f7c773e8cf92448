const BOUND = /^(?:minimum|(?:min|max)(?:Length|Items)|additionalProperties)$/;

/** Every request to the model pays for a schema, so it is shown without its bounds. An error names one that is met. */
export function withoutBounds(schema: object): Record<string, unknown> {
	return JSON.parse(JSON.stringify(schema, (key, value: unknown) => (BOUND.test(key) ? undefined : value)));
}
