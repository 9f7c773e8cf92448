import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { spellOut } from '../../utility/text.ts';
import { valueAt } from '../../utility/values.ts';
import type { HeldCall } from '../types.ts';

/** A label of ours, over outside text that has been spelled out. */
export interface Section {
	label: string;
	lines: string[];
}

type Held = Omit<HeldCall, 'toolCallId'>;

/** A line for each item, whatever it holds. */
export function listSection(label: string, items: readonly string[]): Section {
	return { label, lines: items.map((item) => spellOut(item)) };
}

export function textSection(label: string, text: string): Section {
	return { label, lines: spellOut(text, { keepLines: true }).split('\n') };
}

/** What the call does and where it goes, such as `POST to api.example.com`. It has been spelled out. */
export function headline({ toolName, request, browse, arguments: given }: Held): string {
	if (browse) return `browse from ${browse.urls.length} ${browse.urls.length === 1 ? 'URL' : 'URLs'}`;
	// An approval from 0.2.0 or before has only the model's arguments.
	const url = toolName === HTTP_FETCH ? (request?.url ?? valueAt(given, ['url'])) : undefined;
	const host = typeof url === 'string' ? URL.parse(url)?.host : undefined;
	return spellOut(host ? `${request?.method ?? toolName} to ${host}` : toolName);
}

function callSections({ request, browse, arguments: given }: Held): Section[] {
	if (browse) return [textSection('task', browse.task), listSection('URLs', browse.urls)];
	if (!request) return [textSection('arguments, as the model wrote them', JSON.stringify(given ?? {}, undefined, 2))];
	const { method, url, headers, body } = request;
	const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
	return [
		listSection('request', [`${method} ${url}`, ...headerLines]),
		...(body ? [textSection(`body, ${Buffer.byteLength(body)} bytes`, body)] : []),
	];
}

/** Nothing is shortened or masked: the approver answers for all of it. */
export function describeHold(held: Held): Section[] {
	return [listSection('reason', [held.reason]), ...callSections(held)];
}
