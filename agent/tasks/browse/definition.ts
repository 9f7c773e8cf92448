import { spellingAdvice } from '../../../utility/config/spelling.ts';
import { invalid } from '../../../utility/httpFetchError.ts';
import type { Policy } from '../../../utility/gate/policy/policy.ts';
import { parseSite, wireKey } from '../../../utility/gate/policy/url.ts';
import { BROWSE } from '../../../utility/hdbTerms.ts';
import { listSome, oneLine, shorten } from '../../../utility/text.ts';
import { valueAt } from '../../../utility/values.ts';
import { toJson } from '../../tools/toolResult.ts';
import type { ToolDefinition } from '../../model/message.ts';

export interface BrowseArguments {
	/** As the model wrote them, each once, and the one of `urls` that each stands for. */
	given: Map<string, string | undefined>;
	/** Each once and sorted, so that their order says nothing, and without what is never sent, such as a fragment. */
	urls: string[];
	task?: string;
}

const FIELDS = ['urls', 'task'];
const MAX_NAMED_ATTRIBUTES = 40;
/** For what stands in place of a URL, and is only shown back. */
const MAX_SHOWN_LENGTH = 100;
const MAX_TASK_LENGTH = 10_000;

function describeGuard({ dataGuard }: Policy): string {
	if (!dataGuard) return '';
	const { storedUrls } = dataGuard.tables;
	const stored = storedUrls.length > 0 ? ` or that stand in ${listSome(storedUrls, MAX_NAMED_ATTRIBUTES)}` : '';
	const otherwise = dataGuard.action === 'approve' ? 'needs approval' : 'is refused';
	return ` After a confidential read it ${otherwise}, unless it has no task and only URLs that the user typed${stored}.`;
}

export function browseDefinition(policy: Policy): ToolDefinition {
	const urls = { type: 'array', items: { type: 'string' }, maxItems: policy.browse?.maxUrls };
	const task = { type: 'string', description: "Default: the user's first message." };
	return {
		name: BROWSE,
		description: `For each URL, a helper that knows only the task follows links and answers it. Best for several sites: give all at once.${describeGuard(policy)}`,
		parameters: { type: 'object', properties: { urls, task }, required: ['urls'], additionalProperties: false },
	};
}

/** A small model may send the list as JSON text, or one URL alone. */
function givenUrls(args: unknown): unknown {
	const urls = valueAt(args, ['urls']);
	if (typeof urls !== 'string') return urls;
	try {
		return JSON.parse(urls);
	} catch {
		return [urls];
	}
}

/** @throws {HttpFetchError} It names the field, and repeats no value. */
export function parseBrowse(args: unknown, maxUrls: number): BrowseArguments {
	const unknown = Object.keys(args ?? {}).find((name) => !FIELDS.includes(name));
	if (unknown !== undefined) {
		throw invalid(oneLine(shorten(unknown, 60)), `is not an argument; ${spellingAdvice(unknown, FIELDS)}`);
	}
	const list = givenUrls(args);
	if (!Array.isArray(list) || list.length === 0 || list.length > maxUrls) {
		throw invalid('urls', `must be a list of 1 to ${maxUrls} URLs`);
	}
	const given: BrowseArguments['given'] = new Map();
	for (const item of list) {
		const url = parseSite(item);
		if (url) given.set(item, wireKey(url));
		else given.set(shorten(typeof item === 'string' ? item : toJson(item), MAX_SHOWN_LENGTH), undefined);
	}
	const task = valueAt(args, ['task']) ?? '';
	if (typeof task !== 'string' || task.length > MAX_TASK_LENGTH) {
		throw invalid('task', `must be a text of at most ${MAX_TASK_LENGTH} characters`);
	}
	const urls = [...new Set(given.values())].filter((url) => url !== undefined).sort();
	if (urls.length === 0) throw invalid('urls', 'must hold URLs, such as https://example.com/');
	return { given, urls, task: task.trim() || undefined };
}
