import { parseDeclarations } from './css.ts';
import { names } from './elements.ts';
import type { Panels } from './panels.ts';
import type { Attributes } from './tokenize.ts';

/** A descendant can undo `invisible` (CSS visibility), but never `removed`. */
export type Visibility = 'shown' | 'invisible' | 'removed';

/** `noscript` is not here: no script runs, so its content is what the page shows. */
const NEVER_SHOWN = names('script style title iframe noembed noframes datalist audio video rp');
const NEVER_SHOWN_IN_FOREIGN_CONTENT = names('desc metadata defs symbol annotation annotation-xml');
const KEYWORD = /^[a-z-]+/;

export function visibilityOf(
	name: string,
	attributes: Attributes,
	inherited: Visibility,
	foreign: boolean,
	panels: Panels
): Visibility {
	if (inherited === 'removed' || NEVER_SHOWN.has(name)) return 'removed';
	if (foreign && NEVER_SHOWN_IN_FOREIGN_CONTENT.has(name)) return 'removed';
	if (name === 'template' && !attributes.has('shadowrootmode')) return 'removed';
	return visibilityByAttributes(name, attributes, inherited, panels);
}

export function visibilityByAttributes(
	name: string,
	attributes: Attributes,
	inherited: Visibility,
	panels: Panels
): Visibility {
	if (attributes.size === 0) return name === 'dialog' ? 'removed' : inherited;
	// A wiki's links for editing a section, which would end up in each heading.
	if (attributes.get('class') === 'mw-editsection') return 'removed';

	const style = attributes.get('style');
	const values = style && /display|visibility/i.test(style) ? parseDeclarations(style) : undefined;
	const display = values?.get('display')?.match(KEYWORD)?.[0];
	const visibility = values?.get('visibility')?.match(KEYWORD)?.[0];
	const removed = display ? display === 'none' : hiddenByDefault(name, attributes);
	if (removed || visibility === 'hidden' || visibility === 'collapse') {
		if (inherited === 'shown' && panels.opens(name, attributes)) return 'shown';
		return removed ? 'removed' : 'invisible';
	}
	return visibility === 'visible' ? 'shown' : inherited;
}

function hiddenByDefault(name: string, attributes: Attributes): boolean {
	// `until-found` marks a folded section, which a reader opens like a `<details>`.
	if (attributes.has('hidden')) return attributes.get('hidden')?.toLowerCase() !== 'until-found';
	return name === 'dialog' && !attributes.has('open');
}
