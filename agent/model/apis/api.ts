import type { ModelMessage, ToolDefinition } from '../message.ts';
import type { ServerError } from '../errors.ts';
import type { Quirks } from '../quirks.ts';
import type { Turn } from '../tokens.ts';

/** What one request is to say, in no server's format. */
export interface ApiRequest {
	model: string;
	system: string;
	turns: readonly Turn[];
	tools: readonly ToolDefinition[];
	replyTokens: number;
	/** `agent.contextTokens`. */
	contextTokens?: number;
	/** The entry's own. */
	parameters: Record<string, unknown>;
	/** A gateway drops a connection that is silent while the model thinks. Nobody sees the reply before it is whole. */
	stream: boolean;
	quirks: Quirks;
}

/** What the server answered, before it is checked. */
export interface Completion extends Pick<ModelMessage, 'content' | 'echo'> {
	calls: { id: unknown; name: unknown; arguments: unknown; echo?: ModelMessage['echo'] }[];
	/** The server's own word for why the reply ended. */
	finish: unknown;
	/** The server failed partway through. */
	error?: ServerError;
}

export type JsonObject = Record<string, unknown>;

/** Sends a body to the entry's server, and gives the JSON that it answered. */
export type Post = (body: JsonObject) => Promise<unknown>;

/** One wire format. It has no connection, address or credential of its own. */
export interface Api {
	/** After `baseUrl`. */
	path(model: string, stream: boolean): string;
	/** Fields of the body that `parameters` may not set. */
	ownFields: readonly string[];
	/** Where `parameters` can set the most tokens of a reply. */
	limitPaths: readonly (readonly string[])[];
	complete(prompt: ApiRequest, post: Post): Promise<Completion>;
	/** Puts a streamed answer together as it would have come whole. Undefined when its last event is missing. */
	assemble(events: AsyncIterable<JsonObject>): Promise<unknown>;
	/** Apart from `complete`, because an answer that is not understood has cost tokens too. */
	counts(answer: unknown): TokenCounts;
}

/** As the server gave them. `prompt` is a sum, of which only the first term must be there. */
export interface TokenCounts {
	prompt: unknown[];
	completion: unknown;
	cached?: unknown;
	/** The part of `prompt` that was written to the cache, where that costs more. */
	cacheWritten?: unknown;
	total?: unknown;
}
