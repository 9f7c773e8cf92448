import { spellOut } from '../../../../utility/text.ts';

/**
 * A stretch of outside text. What is `hidden` is spelled out, or stays percent-encoded. What is `usual` is not plainly
 * visible either, but stands where ordinary writing has it, and so is given as it was written.
 */
export interface Piece {
	kind: 'plain' | 'usual' | 'hidden';
	text: string;
}

/** `prose` is for reading. A `line` or `lines` may be sent somewhere, so every character of theirs counts. */
export type Style = 'prose' | 'line' | 'lines';

/** A pattern for characters as `spellOut` writes them. */
const spelled = (codes: string): string => String.raw`\\u\{(?:${codes})\}`;

const ANY = spelled(String.raw`[\dA-F]+`);
const EMOJI = String.raw`\p{Extended_Pictographic}(?:\p{Emoji_Modifier}|${spelled('FE0[EF]')})?`;
const JOINING_LETTER = String.raw`(?![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Inherited}])[\p{L}\p{M}]`;
const IN_WRITING = [
	`${EMOJI}(?:${spelled('200D')}${EMOJI}){0,3}`,
	`[#*\\d]${spelled('FE0F')}\u20e3`,
	`${JOINING_LETTER}${spelled('200[CD]')}(?=${JOINING_LETTER})`,
	`${spelled('D')}(?=\n)`,
];
/** In prose: every kind of space, a backslash, a soft hyphen, and the two marks that right-to-left writing needs. */
const IN_PROSE = `(?:${spelled('9|20|5C|A0|AD|200[0-9AEF]|202F|205F|3000')})+`;
/** Elsewhere: tabs, or one common space, before something visible. A mixed or trailing run could spell out data. */
const IN_LINES = `(?:(?:${spelled('9')}){1,40}|${spelled('A0|2009|202F|3000')})(?= {0,40}(?!${ANY})\\S)`;
/** Bytes outside printable ASCII, other than a tab or a line's end. */
const ENCODED = '(?:%(?:[189A-Fa-f][\\dA-Fa-f]|0[0-8BCEFbcef]|7[Ff]))+';

const pattern = (spaces: string, more = ''): RegExp =>
	new RegExp(`(?<usual>${[...IN_WRITING, spaces].join('|')})|(?<hidden>${ANY})${more}`, 'gu');
const PROSE = pattern(IN_PROSE);
const EXACT = pattern(IN_LINES, `|(?<encoded>${ENCODED})`);

function asWritten(text: string): string {
	return text.replace(/\\u\{([\dA-F]+)\}/g, (_, code: string) => String.fromCodePoint(parseInt(code, 16)));
}

function encodesHidden(run: string): boolean {
	// Unlike decodeURIComponent, this does not throw for bytes that are no UTF-8.
	return piecesOf(new URLSearchParams(`text=${run}`).get('text') ?? '', 'line').some(({ kind }) => kind === 'hidden');
}

/** Splits text into what can be shown as it is and what must be marked. No two neighbours are of one kind. */
export function piecesOf(text: string, style: Style): Piece[] {
	const source = spellOut(text, { keepLines: style !== 'line' });
	const pieces: Piece[] = [];
	let end = 0;
	function add(kind: Piece['kind'], part: string): void {
		const last = pieces.at(-1);
		if (last?.kind === kind) last.text += part;
		else if (part) pieces.push({ kind, text: part });
	}
	for (const { 0: match, index, groups = {} } of source.matchAll(style === 'prose' ? PROSE : EXACT)) {
		add('plain', source.slice(end, index));
		end = index + match.length;
		if (groups.usual) add(style === 'prose' || !match.includes('\\') ? 'plain' : 'usual', asWritten(match));
		else add(groups.hidden || encodesHidden(match) ? 'hidden' : 'plain', match);
	}
	add('plain', source.slice(end));
	return pieces;
}
