import type { Block, Paragraph, Span } from './types.ts';

/** A paragraph of plain text. */
export function plain(text: string): Paragraph {
	return { spans: [{ text }] };
}

/** Blocks that start with words of ours, such as `Footer:`. */
export function labelled(label: string, blocks: readonly Block[]): Block[] {
	const shown = blocks.filter((block) => !('spans' in block) || block.spans.some(({ text }) => /\S/.test(text)));
	const [first, ...rest] = shown;
	if (!first) return [];
	const start: Span[] = [{ text: label, verbatim: true }, { text: ' ' }];
	if ('spans' in first && !first.marker) return [{ spans: [...start, ...first.spans] }, ...rest];
	return [{ spans: start }, ...shown];
}
