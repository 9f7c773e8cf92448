import { isRecord } from '../../utility/values.ts';
import type { Answer } from './channel.ts';
import type { HarperServer } from './harperApi.ts';

const JSON_TYPE = 'application/json';
const BODY_TYPES = [JSON_TYPE, 'application/cbor', 'application/x-msgpack'];

/** The format that a header names anywhere, which is at least all that Harper would read as one. */
export function typeNamedIn(header = ''): string | undefined {
	const text = header.toLowerCase();
	return BODY_TYPES.find((type) => text.startsWith(type)) ?? BODY_TYPES.find((type) => text.includes(type));
}

/** A web page needs no preflight for `text/plain`, a form's types or no type, whatever parameters follow them. */
export function needsPreflight(contentType = ''): boolean {
	return BODY_TYPES.some((type) => contentType.toLowerCase().startsWith(type));
}

/** What cannot be read gives undefined. */
export function decode(server: HarperServer, type: string, bytes: Buffer): Record<string, unknown> | undefined {
	try {
		// TextDecoder drops a byte-order mark, as Harper's handler does.
		const body: unknown =
			type === JSON_TYPE
				? JSON.parse(new TextDecoder().decode(bytes))
				: server.contentTypes.get(type)?.deserialize(bytes);
		return isRecord(body) ? body : undefined;
	} catch {
		return undefined;
	}
}

/**
 * The CBOR and MessagePack encoders tell a map by its `constructor`, and call the `toJSON` of anything else. A model's
 * arguments can have both keys, so such an object shows its own `constructor` only once its keys are being listed.
 */
function encodable(value: unknown): unknown {
	if (Array.isArray(value)) return value.map(encodable);
	if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
	const copy = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, encodable(item)]));
	if (!Object.hasOwn(copy, 'constructor')) return copy;
	let listed = false;
	return new Proxy(copy, {
		ownKeys: (target) => ((listed = true), Reflect.ownKeys(target)),
		get: (target, key) => (key === 'constructor' && !listed ? Object : Reflect.get(target, key)),
	});
}

export function encode(server: HarperServer, accept: string | undefined, { status, body }: Answer): object {
	const type = typeNamedIn(accept) ?? JSON_TYPE;
	const bytes = server.contentTypes.get(type)?.serialize(type === JSON_TYPE ? body : encodable(body));
	return { status, headers: new Headers({ 'content-type': type }), body: bytes };
}
