// A description as lines of plain text, for a terminal and for MCP.
import { spellOut } from '../../utility/text.ts';
import { describeHold, headlineOf, type Section } from './describeHold.ts';

type Held = Parameters<typeof describeHold>[0];

export function headline(held: Held): string {
	const { action, subject } = headlineOf(held);
	return spellOut(`${action} ${subject}`);
}

export function linesOf(section: Section): string[] {
	if ('text' in section) return spellOut(section.text, { keepLines: true }).split('\n');
	if ('items' in section) return section.items.map((item) => spellOut(item));
	return section.urls.map((url) => spellOut(section.method ? `${section.method} ${url}` : url));
}

/** The whole description, with the reasons as its first section. */
export function holdSections(held: Held): { sections: Section[]; hint: string } {
	const { reasons, sections, hint } = describeHold(held);
	const items = reasons.map(({ text, setting }) => (setting ? `${text} (${setting})` : text));
	return { sections: [{ label: 'Why it waits', items }, ...sections], hint };
}
