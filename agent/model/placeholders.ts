// What the model sees in place of what it is not sent.
import { valueAt } from '../../utility/values.ts';
import type { Turn } from './tokens.ts';

export const NO_REPLY: Turn = { role: 'assistant', content: '[The run ended without a reply.]' };
/** Between a task's instructions and its data, which a stranger may have written, and which must not read as more of them. */
export const SEND_DATA: Turn = { role: 'assistant', content: 'Send the data.' };
export const PROMPT_LEFT_OUT: Turn = {
	role: 'user',
	content: '[This prompt is left out: it is too long for the context.]',
};
export const FILTERED = '[Left out, because a content filter refused it.]';
export const REPLIES_LEFT_OUT: Turn = {
	role: 'assistant',
	content: '[Earlier replies and their tool results are left out, to fit the context.]',
};

/** About the most that the placeholder in a shortened result takes. */
export const PLACEHOLDER_BYTES = 150;

/** For each shortened turn, so that shortening it again still tells of the whole. */
const origins = new WeakMap<Turn, { whole: string; placeholder: string }>();

function refIn({ role, content }: Turn): string | undefined {
	if (role !== 'tool' || !content.includes('"ref"')) return undefined;
	try {
		const ref = valueAt(JSON.parse(content), ['result', 'ref']);
		return typeof ref === 'string' && /^[\w.:-]{1,64}$/.test(ref) ? ref : undefined;
	} catch {
		return undefined;
	}
}

function placeholderFor(turn: Turn): string {
	const ref = refIn(turn);
	const again = ref ? ` Read it again with ref "${ref}".` : '';
	return `[Shortened to fit the context. It had ${turn.content.length} characters.${again}]`;
}

/** A placeholder, and as much of the start of the text as fits in that many bytes beside it. */
export function shortened(turn: Turn, bytes: number): Turn {
	const origin = origins.get(turn) ?? { whole: turn.content, placeholder: placeholderFor(turn) };
	const { whole, placeholder } = origin;
	const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(Math.max(0, bytes - placeholder.length - 1)));
	const short = { ...turn, content: read > 0 ? `${placeholder}\n${whole.slice(0, read)}` : placeholder };
	origins.set(short, origin);
	return short;
}
