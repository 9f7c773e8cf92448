// The three framings in which servers stream a reply.
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { isRecord } from '../../utility/values.ts';
import type { JsonObject } from './apis/api.ts';
import { NoReply, ServerError } from './errors.ts';
import { bounded } from './nesting.ts';

type Bytes = NonNullable<Response['body']>;

/** Stands for the `[DONE]` that ends a chat completion. */
export const DONE: JsonObject = Object.freeze({});

const MAX_AWS_FRAME_BYTES = 1024 * 1024;
const AWS_STATUS: Record<string, number> = {
	validationException: 400,
	throttlingException: 429,
	serviceUnavailableException: 503,
};

function parseEvent(text: string): JsonObject {
	let event: unknown;
	try {
		event = JSON.parse(bounded(text));
	} catch {
		throw new NoReply('a stream of JSON');
	}
	if (!isRecord(event)) return {};
	if (event.error) throw new ServerError(undefined, event);
	return event;
}

async function* serverSentEvents(bytes: Bytes): AsyncIterable<JsonObject> {
	for await (const { data } of bytes.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
		if (data.trim()) yield data.trim() === '[DONE]' ? DONE : parseEvent(data);
	}
}

async function* jsonLines(bytes: Bytes): AsyncIterable<JsonObject> {
	const input = Readable.from(bytes);
	try {
		for await (const line of createInterface({ input })) if (line.trim()) yield parseEvent(line);
	} finally {
		input.destroy();
	}
}

/** https://smithy.io/2.0/aws/amazon-eventstream.html. Each event is given under its type. */
async function* awsEvents(bytes: Bytes): AsyncIterable<JsonObject> {
	const { EventStreamCodec } = await import('@smithy/core/event-streams');
	const toText = (data: Uint8Array): string => new TextDecoder().decode(data);
	const codec = new EventStreamCodec(toText, (text) => Buffer.from(text));
	let rest = Buffer.alloc(0);
	for await (const chunk of bytes) {
		rest = Buffer.concat([rest, chunk]);
		while (rest.length >= 4) {
			const length = rest.readUInt32BE();
			if (length > MAX_AWS_FRAME_BYTES) throw new NoReply("a stream of AWS's events");
			if (length > rest.length) break;
			const { headers, body } = codec.decode(rest.subarray(0, length));
			rest = rest.subarray(length);
			const [type, failure] = [':event-type', ':exception-type'].map((name) => headers[name]?.value);
			const event = parseEvent(toText(body) || '{}');
			if (typeof type !== 'string')
				throw new ServerError(undefined, { ...event, code: AWS_STATUS[failure as string] ?? 500 });
			yield { [type]: event };
		}
	}
}

const FRAMINGS = new Map([
	['text/event-stream', serverSentEvents],
	['application/x-ndjson', jsonLines],
	['application/vnd.amazon.eventstream', awsEvents],
]);

/** Undefined for an answer that came whole, as it may from a server that was asked to stream. An error event throws. */
export function eventsOf({ headers, body }: Response): AsyncIterable<JsonObject> | undefined {
	const mediaType = headers.get('content-type')?.split(';')[0]!.trim().toLowerCase() ?? '';
	return body ? FRAMINGS.get(mediaType)?.(body) : undefined;
}
