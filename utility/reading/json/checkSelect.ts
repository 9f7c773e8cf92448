// The library's parser names no position, and lets some mistakes through that would then select the wrong thing.
import { createRequire } from 'node:module';
import type * as JmesPath from '@jmespath-community/jmespath';
import { oneLine } from '../../text.ts';
import { messageOf } from '../../values.ts';

export const MAX_SELECT_CHARS = 2000;
export const MAX_SELECT_NESTING = 32;
const EXCERPT_CHARS = 20;

/** A quoted part, closed or not, a name, a number, an operator of two characters, or any other character. */
const TOKEN = /(['"`])(?:\\[^]|(?!\1)[^\\])*(\1)?|\$?[a-z_]\w*|-?\d+|[=!<>]=|&&|\|\||\/\/|\[\?|\S/giu;
const OPERAND_END = /^[\w'"`@$\])}]|^-\d/;
const OPERAND_START = /^[\w'"`@${]/;

export interface Token {
	text: string;
	index: number;
	unclosed: boolean;
}

interface Mistake {
	index: number;
	advice?: string;
}

let library: typeof JmesPath | undefined;

export function jmespath(): typeof JmesPath {
	return (library ??= createRequire(import.meta.url)('@jmespath-community/jmespath') as typeof JmesPath);
}

export function tokensOf(expression: string): Token[] {
	return [...expression.matchAll(TOKEN)].map(({ 0: text, 1: opening, 2: closing, index }) => ({
		text,
		index,
		unclosed: opening !== closing,
	}));
}

function compileError(expression: string): string | undefined {
	try {
		jmespath().compile(expression);
		return undefined;
	} catch (error) {
		return messageOf(error);
	}
}

function adviceOn({ text, unclosed }: Token, before: string, after: string): string | undefined {
	if (unclosed) return `this ${text[0]} is never closed`;
	if (text === '=' && !before.startsWith('$')) return 'equality is written ==';
	if (text.startsWith('`') && compileError(text)) return "backticks hold JSON; a string is written 'like this'";
	if (after === '(' && /^\w/.test(text) && text !== 'in' && !jmespath().getRegisteredFunctions().includes(text))
		return `there is no such function. There are ${jmespath().getRegisteredFunctions().sort().join(', ')}`;
	if (/^(?:true|false|null)$/.test(text) && /^[=!]=$/.test(before) && after !== '.')
		return `this names a key; the value is written \`${text}\``;
	if (OPERAND_END.test(before) && OPERAND_START.test(text) && ![before, text].some((word) => /^(?:let|in)$/.test(word)))
		return /^(?:and|or)$/i.test(text) ? 'write && or ||' : 'an operator or a comma is missing before this';
	return undefined;
}

function firstSlip(tokens: readonly Token[]): Mistake | undefined {
	let depth = 0;
	for (const [place, token] of tokens.entries()) {
		if (/^[[({]/.test(token.text)) depth++;
		else if (/^[\])}]/.test(token.text)) depth--;
		const advice =
			depth > MAX_SELECT_NESTING
				? `brackets nest at most ${MAX_SELECT_NESTING} deep`
				: adviceOn(token, tokens[place - 1]?.text ?? '', tokens[place + 1]?.text ?? '');
		if (advice) return { index: token.index, advice };
	}
	return undefined;
}

/** The token at fault ends the shortest start of the expression that fails as the whole does. */
function syntaxError(expression: string, tokens: readonly Token[]): Mistake | undefined {
	const error = compileError(expression);
	if (error === undefined) return undefined;
	if (error.includes('EOF')) return { index: expression.length, advice: 'the expression ends too soon' };
	let [low, high] = [0, tokens.length - 1];
	while (low < high) {
		const middle = (low + high) >> 1;
		if (compileError(expression.slice(0, tokens[middle + 1]!.index)) === error) high = middle;
		else low = middle + 1;
	}
	const { text = '', index = 0 } = tokens[low] ?? {};
	if (/^-?\d/.test(text))
		return { index, advice: 'a number is written in backticks, like `10`, and an index like [0]' };
	if (/^[\p{L}@$-]/u.test(text))
		return { index, advice: 'a key with other than a-z, 0-9 and _ is written "like-this"' };
	return { index };
}

/** What is wrong with a JMESPath expression, and where, as words that follow "select". Undefined when nothing is. */
export function checkSelect(expression: string): string | undefined {
	if (expression.length > MAX_SELECT_CHARS) return `is longer than ${MAX_SELECT_CHARS} characters`;
	const tokens = tokensOf(expression);
	const mistake = firstSlip(tokens) ?? syntaxError(expression, tokens);
	if (!mistake) return undefined;
	const { index, advice } = mistake;
	const excerpt = oneLine(expression.slice(index, index + EXCERPT_CHARS).toWellFormed());
	return `is not valid JMESPath at character ${index + 1}${excerpt && ` (${excerpt})`}${advice ? `: ${advice}` : ''}`;
}
