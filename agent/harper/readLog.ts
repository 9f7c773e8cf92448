// Harper's read_log starts `order: desc` from a guess at the place, and so misses the latest entries.
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import type { OperationBody } from '../host.ts';

export interface LogEntry {
	timestamp: string;
	thread: string;
	level: string;
	tags: string[];
	message: string;
}

const HEAD = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) \[([^\]]*)\] \[(\w+)\]((?: \[[^\]]*\])*): ?/;
const CHUNK_BYTES = 64 * 1024;
/** Of an entry's message, with its stack. */
const MAX_MESSAGE = 64 * 1024;
const NEWLINE = 0x0a;

async function* linesBackwards(path: string): AsyncIterable<string> {
	const file = await open(path);
	try {
		let rest = Buffer.alloc(0);
		for (let end = (await file.stat()).size; end > 0; end -= CHUNK_BYTES) {
			const chunk = Buffer.alloc(Math.min(end, CHUNK_BYTES));
			await file.read(chunk, 0, chunk.length, end - chunk.length);
			// Lines are cut as bytes, since a chunk can start inside a character.
			rest = Buffer.concat([chunk, rest.subarray(0, MAX_MESSAGE)]);
			for (let at; (at = rest.lastIndexOf(NEWLINE)) !== -1; rest = rest.subarray(0, at)) {
				yield rest.toString('utf8', at + 1);
			}
		}
		yield rest.toString();
	} finally {
		await file.close();
	}
}

async function* textsBackwards(path: string): AsyncIterable<string> {
	let text = '';
	for await (const line of linesBackwards(path)) {
		text = `${line}\n${text}`.slice(0, MAX_MESSAGE);
		if (!HEAD.test(line)) continue;
		yield text;
		text = '';
	}
}

async function* textsForwards(path: string): AsyncIterable<string> {
	const input = createReadStream(path);
	try {
		let text = '';
		for await (const line of createInterface({ input })) {
			if (HEAD.test(line)) {
				yield text;
				text = '';
			}
			if (text.length < MAX_MESSAGE) text = `${text}${line}\n`.slice(0, MAX_MESSAGE);
		}
		yield text;
	} finally {
		input.destroy();
	}
}

function entryOf(text: string): LogEntry | undefined {
	const [head, timestamp = '', thread = '', level = '', tags = ''] = HEAD.exec(text) ?? [];
	if (!head) return undefined;
	const message = text.slice(head.length).trimEnd();
	return { timestamp, thread, level, tags: tags.match(/(?<=\[)[^\]]*/g) ?? [], message };
}

function timeOf(request: OperationBody, key: 'from' | 'until', absent: number): number {
	const time = typeof request[key] === 'string' ? Date.parse(request[key]) : absent;
	if (Number.isNaN(time)) throw new Error(`${key} must be an ISO time, such as 2030-01-31T09:00Z`);
	return time;
}

/** The entries of Harper's log that a `read_log` request asks for. It reads no further than they are taken. */
export async function* readLog(path: string, request: OperationBody): AsyncIterable<LogEntry> {
	const { level, order, start = 0, limit = Infinity } = request;
	const [from, until] = [timeOf(request, 'from', -Infinity), timeOf(request, 'until', Infinity)];
	let matches = 0;
	for await (const text of order === 'desc' ? textsBackwards(path) : textsForwards(path)) {
		const entry = entryOf(text);
		if (!entry || (level && entry.level !== level)) continue;
		// Threads write in turns, so an entry outside the times does not end the search.
		const time = Date.parse(entry.timestamp);
		if (time < from || time > until || ++matches <= Number(start)) continue;
		yield entry;
		if (matches >= Number(start) + Number(limit)) return;
	}
}
