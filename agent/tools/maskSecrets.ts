// Whoever can make a request can write to the log. So every pattern here starts only at the edge of a word, or at fixed
// text, and reads on without going back over what it has read: the time is linear in the text.
import type { Variables } from '../../utility/config/variables.ts';
import { REDACTED, Scrubber } from '../../utility/gate/secrets/scrubber.ts';
import { valueAt } from '../../utility/values.ts';
import { parseJson } from '../config/params.ts';

export type Mask = (text: string) => string;

/** Masking a shorter value wherever it stands would garble the text, and so give the value away. */
const MIN_SECRET_LENGTH = 6;

/** Names are matched in lower case, with `_` between their words. */
const PASSWORD = /pass_?(?:word|wd|phrase)|(?:^|_)(?:pass|pwd|pw)$/;
const OTHER_SECRET =
	/(?:secret|token|credential|authorization|cookie|signature|(?:api|access|secret|private)key|sess(?:ion)?id)$|secret_key|(?:^|_)(?:secrets|credentials|cookies|api_keys|key|auth|sig|jwt|bearer|otp|sid)$/;
const HARMLESS_KEY = /(?:^|_)(?:primary|foreign|sort|partition|cache|public|idempotency|duplicate)_key$/;

/** A name, and what may stand between it and its value in a query, a header, JSON, YAML, XML, SQL or a command line. */
const NAME =
	/(?<![\w-]|(?:primary|foreign|duplicate) (?=key\b))([\w-]+)(\\{0,7}["']\]?|%22)?([ \t]*(?:=>|[:=>,]|%3[ad])\s*|[ \t]+)/gi;
const QUOTE = /\\{0,7}["'`]/y;
const NO_VALUE = /(?:null|undefined|true|false)(?![^\s,}])/y;
const REST_OF_LINE = /[^\r\n]*/y;
const REST_OF_WORD = /(?:[^\s&]|&(?![\w.-]{1,64}=))*/y;
const REST_OF_MEMBER = /[^\r\n,}]*/y;
const REST_OF_ELEMENT = /(?:<!\[CDATA\[)?[^<]*/y;

/** Of each match, the first group stays. */
const SHAPES = [
	// A block that was cut off is masked to the end.
	/()-----BEGIN [A-Z\d ]{0,40}(?:PRIVATE|SECRET) KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z\d ]{0,60}-----|$)/g,
	// One line of such a block, where each was logged by itself.
	/^()(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/]{60,76}={0,2}$/gm,
	// A password may hold an `@` or a `/` that nobody encoded.
	/(:\\?\/\\?\/[^\s:/?#]*:)(?!\d+(?:[/?#,"'\\]|\s|$))(?:[^\s:]|:(?!\\?\/\\?\/))*(?=@)/g,
	/(:\/\/)[\w.~%-]{16,}(?=:?@)/g,
	/\b(bearer +)[\w.~+/-]{8,}=*/gi,
	/\b([Bb]asic +)(?![A-Z]?[a-z]+\b(?!=))[A-Za-z\d+/]{6,}=*/g,
	/\b(identified by +)\S+/gi,
	/(\s(?:-u|--user)[ =]["']?[^\s:]+:)\S+/g,
	/(hooks\.slack\.com\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)[\w/:-]+/g,
	/()(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){2,4}/g,
	/()(?<![A-Za-z\d])(?:A[KS]IA[A-Z\d]{16}|AIza[\w-]{35}|(?:ya29|SG|hvs)\.[\w.-]{20,})/g,
	/()(?<![A-Za-z\d])(?:sk|xox[a-z]|xapp|glpat|pypi|GOCSPX)-[\w-]{16,}/g,
	/()(?<![A-Za-z\d])(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|shp(?:at|ss)|dop_v1|gsk)_[\w+/=-]{16,}/g,
	/()(?<![A-Za-z\d])(?:npm|hf)_[A-Za-z\d]{30,}/g,
	/()\$(?:2[aby]|argon2(?:id|i|d)|scrypt)\$[\w$=,./+-]{20,}/g,
];

function wordsOf(name: string): string {
	return name
		.replace(/([a-z])(?=[A-Z])/g, '$1_')
		.replace(/[\d_-]+/g, '_')
		.replace(/_$/, '')
		.toLowerCase();
}

function isSecretName(name: string): boolean {
	const words = wordsOf(name);
	return PASSWORD.test(words) || (OTHER_SECRET.test(words) && !HARMLESS_KEY.test(words));
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
	pattern.lastIndex = at;
	return pattern.exec(text)?.[0];
}

/** Inside a string that was itself quoted, the closing quote has the backslashes of the opening one. */
function closingQuote(text: string, start: number, quote: string): number {
	for (let at = start, backslashes = 0; at < text.length; at++) {
		const closes = text[at] === quote.at(-1) && backslashes % (2 * quote.length) === quote.length - 1;
		if (closes) return at + 1 - quote.length;
		backslashes = text[at] === '\\' ? backslashes + 1 : 0;
	}
	return text.length;
}

function closingBracket(text: string, start: number): number {
	for (let at = start, depth = 0; at < text.length; at++) {
		const quote = matchAt(QUOTE, text, at);
		if (quote) at = closingQuote(text, at + quote.length, quote) + quote.length - 1;
		else if ('[{'.includes(text[at]!)) depth++;
		else if (']}'.includes(text[at]!) && --depth === 0) return at + 1;
	}
	return text.length;
}

/** Where the value after a secret's name starts and ends, if what follows is a value. */
function valueAfter(text: string, found: RegExpExecArray): [start: number, end: number] | undefined {
	const [whole, name = '', nameQuote, between = ''] = found;
	const [at, sign] = [found.index + whole.length, between.trim()];
	const quote = matchAt(QUOTE, text, at);
	if (sign === ',' && !(nameQuote && quote)) return undefined;
	if (sign === '>' && text[found.index - 1] === '/') return undefined;
	if (sign === '' && !name.startsWith('--') && !(quote && PASSWORD.test(wordsOf(name)))) return undefined;
	if (quote) return [at + quote.length, closingQuote(text, at + quote.length, quote)];
	if (matchAt(NO_VALUE, text, at)) return undefined;
	// Only a value in quotes or brackets is looked for on the next line, which may be the first of a stack.
	const bracketed = text[at] === '{' || text[at] === '[';
	if (!bracketed && between.includes('\n')) return undefined;
	const from = bracketed ? closingBracket(text, at) : at;
	const spaced = /^(?::|=>)$/.test(sign) || between.startsWith(' =') || /authorization|cookie/i.test(name);
	const rest = sign === '>' ? REST_OF_ELEMENT : nameQuote ? REST_OF_MEMBER : spaced ? REST_OF_LINE : REST_OF_WORD;
	return [at, from + matchAt(rest, text, from)!.length];
}

function maskNamedValues(text: string): string {
	let [masked, position] = ['', 0];
	const names = new RegExp(NAME);
	for (let found; (found = names.exec(text));) {
		const [start, end] = (isSecretName(found[1]!) && valueAfter(text, found)) || [0, 0];
		if (start === end) continue;
		masked += text.slice(position, start) + REDACTED;
		position = names.lastIndex = end;
	}
	return masked + text.slice(position);
}

/** Masks what looks like a password, token or key, by its shape or by the name before it. */
export function maskSecrets(text: string): string {
	return maskNamedValues(SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${REDACTED}`), text));
}

/** The texts under a secret's name. Of a block with such a name, only `headers` holds nothing but secrets. */
function secretsIn(value: unknown, variables: Variables, isSecret = false): string[] {
	if (typeof value === 'object' && value !== null) {
		return Object.entries(value).flatMap(([key, item]) =>
			secretsIn(item, variables, typeof item === 'object' ? key === 'headers' : isSecret || isSecretName(key))
		);
	}
	const text = String(value);
	if (isSecret) return [text, ...[...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => variables[name!] ?? '')];
	// Harper takes a whole config as JSON in a variable.
	return text.startsWith('{') ? secretsIn(parseJson(text) ?? {}, variables) : [URL.parse(text)?.password ?? ''];
}

/** `maskSecrets`, and wherever they stand, the secrets in Harper's config, in its variables and in `credentials`. */
export function secretMask(root: unknown, variables: Variables, credentials?: Scrubber): Mask {
	const { PWD: _folder, ...others } = variables;
	const secrets = [
		...secretsIn([root, others], variables),
		...secretsIn(valueAt(root, ['agent', 'notify', 'url']) ?? '', variables, true),
	];
	const configured = new Scrubber(secrets.map((one) => one.trim()).filter(({ length }) => length >= MIN_SECRET_LENGTH));
	return (text) => maskSecrets(configured.scrub(credentials?.scrub(text) ?? text));
}

/** Each text is masked by itself, before it is escaped as JSON or cut to fit a page. */
export async function* maskRows(rows: AsyncIterable<unknown>, mask: Mask): AsyncIterable<unknown> {
	for await (const row of rows) {
		yield JSON.parse(JSON.stringify(row), (_, value: unknown) => (typeof value === 'string' ? mask(value) : value));
	}
}
