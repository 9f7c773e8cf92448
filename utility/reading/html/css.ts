const DECLARATION = /(?:^|;)\s*([a-z-]+)\s*:([^;!]*)(!\s*important)?/gi;
/** The declarations that a style sheet is read for. */
const CHANGES_MEANING = /line-through|vertical-align\s*:\s*su[bp]/i;
const ONE_CLASS = /^\s*([a-z]*\.[\w-]+)\s*$/i;

/** The value, in lower case, that a list of declarations gives one of `properties`. */
export function declared(style: string, ...properties: string[]): string | undefined {
	let winner: RegExpExecArray | undefined;
	for (let match = DECLARATION.exec(style); match; match = DECLARATION.exec(style)) {
		if (properties.includes(match[1]!.toLowerCase()) && (match[3] || !winner?.[3])) winner = match;
	}
	return winner?.[2]!.trim().toLowerCase();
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
