const DECLARATION = /(?:^|;)\s*([a-z-]+)\s*:([^;!]*)(!\s*important)?/g;
/** The declarations that a style sheet is read for. */
const CHANGES_MEANING = /line-through|vertical-align\s*:\s*su[bp]/i;
const ONE_CLASS = /^\s*([a-z]*\.[\w-]+)\s*$/i;

/** The value, in lower case, that a list of declarations gives each property. */
export function parseDeclarations(css: string): ReadonlyMap<string, string> {
	const values = new Map<string, string>();
	let important: Set<string> | undefined;
	const lowerCase = css.toLowerCase();
	for (let match = DECLARATION.exec(lowerCase); match; match = DECLARATION.exec(lowerCase)) {
		const property = match[1]!;
		if (match[3]) (important ??= new Set()).add(property);
		if (match[3] || !important?.has(property)) values.set(property, match[2]!.trim());
	}
	return values;
}

/** The rules that strike or raise text and select by one class, as `.a` or `span.a`. Those under a condition are left. */
export function* classRules(sheet: string): Generator<[selector: string, declarations: string]> {
	if (!CHANGES_MEANING.test(sheet)) return;
	let depth = 0;
	let selectors = '';
	for (const [, text = '', brace] of sheet.replace(/\/\*.*?(?:\*\/|$)|<!--/gs, '').matchAll(/([^{}]*)([{}]|$)/g)) {
		if (brace === '{') selectors = depth++ === 0 ? text.slice(text.lastIndexOf(';') + 1) : '';
		else if (depth > 0 && --depth === 0 && CHANGES_MEANING.test(text)) {
			for (const selector of selectors.split(',')) {
				const simple = ONE_CLASS.exec(selector)?.[1];
				if (simple) yield [simple, text];
			}
		}
	}
}
