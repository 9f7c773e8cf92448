import { jsonBytes, textPageEnd } from '../../utility/reading/paging.ts';
import type { OperationBody } from '../host.ts';
import type { ToolContext } from './tool.ts';
import { toJson } from './toolResult.ts';

/** Runs the tool's operation with these arguments. */
export type Run = (args: OperationBody) => Promise<unknown>;
/** Gives an operation's rows, from the call's offset on. `wanted` says how many more are worth asking Harper for. */
export type RowSource = (run: Run, args: OperationBody, wanted: () => number) => AsyncIterable<unknown>;

/** Each batch is at most this many times the rows so far, which is also the size of the first. */
const GROWTH = 8;
const IDS_AT_ONCE = 20;

/** Harper gives a list either whole or as it is read. */
export async function* rowsOf(result: unknown): AsyncIterable<unknown> {
	const isList = Array.isArray(result) || Symbol.asyncIterator in Object(result);
	yield* isList ? (result as AsyncIterable<unknown>) : [result];
}

export async function* skip(rows: AsyncIterable<unknown>, offset: unknown = 0): AsyncIterable<unknown> {
	let position = 0;
	for await (const row of rows) if (position++ >= Number(offset)) yield row;
}

/** For a search, which may build all that it finds before it returns. */
export const inBatches: RowSource = async function* (run, args, wanted) {
	let offset = Number(args.offset ?? 0);
	// One past the limit shows whether there are more.
	const end = offset + Number(args.limit ?? Infinity) + 1;
	while (offset < end) {
		const limit = Math.min(wanted(), end - offset);
		const next = offset + limit;
		for await (const row of rowsOf(await run({ ...args, offset, limit }))) {
			offset++;
			yield row;
		}
		if (offset !== next) return;
	}
};

/** For a search that the host gives as it reads. */
export const asRead: RowSource = async function* (run, args) {
	yield* rowsOf(await run(args.limit === undefined ? args : { ...args, limit: Number(args.limit) + 1 }));
};

async function* byIds(run: Run, args: OperationBody, ids: unknown[]): AsyncIterable<unknown> {
	for (let start = 0; start < ids.length; start += IDS_AT_ONCE) {
		yield* rowsOf(await run({ ...args, ids: ids.slice(start, start + IDS_AT_ONCE) }));
	}
}

export const inBatchesOfIds: RowSource = (run, { offset, ...args }) =>
	skip(byIds(run, args, args.ids as unknown[]), offset);

/** For a record that no result can hold. */
function partialPage(json: string, nextOffset: number, key: string, maxBytes: number): object {
	const note = `This record is too large, and partial is its start. Ask for fewer attributes, or go on after it with ${key}: ${nextOffset}.`;
	const page = { records: [], partial: '', nextOffset, note };
	const end = textPageEnd(json, 0, { chars: Infinity, bytes: maxBytes - jsonBytes(page) });
	return { ...page, partial: json.slice(0, end) };
}

/**
 * Every row, or else those that fit and how to read on. It reads little past what fits.
 * @param key The argument that says how many rows to skip, whose value in this call is `offset`.
 */
export async function readPage(
	open: (wanted: () => number) => AsyncIterable<unknown>,
	{ key, offset, limit = Infinity }: { key: string; offset: number; limit?: number },
	{ maxResultBytes = Infinity, signal }: ToolContext
): Promise<unknown> {
	const records: unknown[] = [];
	// Each with its comma or bracket.
	const sizeOf = (row: unknown): number => Buffer.byteLength(toJson(row)) + 1;
	let bytes = 1;
	function wanted(): number {
		const fitting = Math.ceil(((maxResultBytes - bytes) * records.length) / bytes) + 1;
		return records.length === 0 ? GROWTH : Math.min(GROWTH * records.length, fitting);
	}
	for await (const row of open(wanted)) {
		signal?.throwIfAborted();
		records.push(row);
		bytes += sizeOf(row);
		if (bytes > maxResultBytes || records.length > limit) break;
	}
	if (bytes <= maxResultBytes && records.length <= limit) return records;

	const [first] = records;
	while (records.length > 1) {
		bytes -= sizeOf(records.pop());
		const nextOffset = offset + records.length;
		const note = `There are more. To read on, repeat the call with ${key}: ${nextOffset}.`;
		if (bytes + jsonBytes({ records: [], nextOffset, note }) <= maxResultBytes) return { records, nextOffset, note };
	}
	return partialPage(toJson(first), offset + 1, key, maxResultBytes);
}
