const DECLARATION = /(?:^|;)\s*([a-z-]+)\s*:([^;!]*)(!\s*important)?/g;
/** The declarations that a style sheet is read for. */
const CHANGES_MEANING = /line-through|vertical-align\s*:\s*su[bp]/i;
const ONE_CLASS = /^[a-z]*\.[\w-]+$/i;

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
	const css = sheet.replace(/\/\*.*?(?:\*\/|$)/gs, '');
	let depth = 0;
	let open = css.indexOf('{');
	for (let from = 0, close = css.indexOf('}'); close !== -1; from = close + 1, close = css.indexOf('}', from)) {
		let start = -1;
		for (; open !== -1 && open < close; open = css.indexOf('{', open + 1)) start = depth++ === 0 ? open : -1;
		depth = Math.max(0, depth - 1);
		const declarations = start === -1 ? '' : css.slice(start + 1, close);
		if (!CHANGES_MEANING.test(declarations)) continue;
		const selectors = css
			.slice(from, start)
			.split(/;|<!--/)
			.at(-1)!;
		for (const selector of selectors.split(',')) {
			if (ONE_CLASS.test(selector.trim())) yield [selector.trim(), declarations];
		}
	}
}
