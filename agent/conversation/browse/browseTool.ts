import type { Inherited } from '../../../utility/fetch/context.ts';
import { HttpFetchError, invalid } from '../../../utility/httpFetchError.ts';
import { wireKey } from '../../../utility/gate/policy/typedUrls.ts';
import { parseUrl } from '../../../utility/gate/url.ts';
import { BROWSE } from '../../../utility/hdbTerms.ts';
import { roomForResult } from '../../tools/toolResult.ts';
import { guardHold, guardRefusal } from '../../tools/guardObjection.ts';
import type { HttpFetchTool } from '../../tools/httpFetchTool.ts';
import type { AgentTool, ToolContext } from '../../types.ts';
import type { BrowseContext } from '../run.ts';
import { answersOf, leastBytesFor } from './answers.ts';
import { browseDefinition, parseBrowse, type BrowseArguments } from './definition.ts';
import { runSides } from './sides.ts';

interface Plan extends BrowseArguments {
	task: string;
	/** Why each of `urls` may go. Undefined when the guard objects. */
	bases: Inherited['basis'][] | undefined;
}

/** Each side conversation stores the task, and sends it to the model with every turn. */
const MAX_PROMPT_AS_TASK = 100_000;
const MAY_CARRY = 'Its task and each of its URLs may reach any host that the policy admits';
const ADVICE = 'It is free with no task and only URLs that were typed in a prompt or read from a storedUrls attribute';

/**
 * 1. A conversation that has read nothing confidential browses freely.
 * 2. So does one that adds nothing: the URLs are typed or stored, and the task is its first prompt, which it could have
 *    sent out before it read anything. A side conversation can pass both on, so neither may be from a confidential prompt.
 * 3. The guard objects to the rest.
 */
function planOf(args: unknown, { run: { agent, session, history } }: BrowseContext): Plan {
	const { browse, dataGuard } = agent.policy!;
	const parsed = parseBrowse(args, browse!.maxUrls);
	if (leastBytesFor(parsed.given) > roomForResult(agent.settings.maxToolResultBytes)) {
		throw invalid('urls', 'holds more than one result has room for (agent.maxToolResultBytes); browse fewer at a time');
	}
	const prompt = session.messages[0]!;
	const plan = { ...parsed, task: parsed.task ?? prompt.content };
	if (plan.task.length > MAX_PROMPT_AS_TASK) {
		throw invalid('task', `must be given, since the first prompt has over ${MAX_PROMPT_AS_TASK} characters`);
	}
	if (!dataGuard || history.read.length === 0) return { ...plan, bases: plan.urls.map(() => 'clean') };
	const bases = history.freeUrls.basesOf(plan.urls).filter((basis) => basis !== undefined);
	const marked = prompt.confidential || plan.urls.some((url) => history.freeUrls.confidential.has(url));
	const free = parsed.task === undefined && !marked && bases.length === plan.urls.length;
	return { ...plan, bases: free ? bases : undefined };
}

/** Undefined for arguments that the handler will refuse. */
function validPlan(args: unknown, ctx: BrowseContext): Plan | undefined {
	try {
		return planOf(args, ctx);
	} catch (error) {
		if (error instanceof HttpFetchError) return undefined;
		throw error;
	}
}

/** `browse` reads each URL in a side conversation, which knows that URL and the task, and nothing else. */
export function browseTool(fetch: HttpFetchTool): AgentTool {
	const { policy } = fetch;

	async function recordRefusal(urls: readonly string[], ctx: ToolContext, why: string): Promise<void> {
		// As the model's own request, a typed or stored URL would be free.
		const { read, trusted, calls } = ctx.conversation!;
		const refused = { ...ctx, conversation: { read, trusted, calls, frees: () => undefined } };
		await Promise.allSettled(urls.map(async (url) => fetch.declined?.({ url }, refused, why)));
	}

	return {
		def: browseDefinition(policy),

		async hold(args, ctx: BrowseContext) {
			const plan = validPlan(args, ctx);
			const hold = plan && !plan.bases && guardHold(policy, BROWSE, MAY_CARRY, ctx);
			return hold ? { ...hold, browse: { task: plan.task, urls: plan.urls } } : undefined;
		},

		declined: (args, ctx: BrowseContext, why) => recordRefusal(validPlan(args, ctx)?.urls ?? [], ctx, why),

		async handler(args, ctx: BrowseContext) {
			const { run, approvalId, approvedBy } = ctx;
			ctx.onLabel?.({ confidential: false });
			const { given, urls, task, bases } = planOf(args, ctx);
			const refusal = !bases && guardRefusal(policy, BROWSE, ADVICE, ctx);
			if (refusal) {
				await recordRefusal(urls, ctx, 'confidential_data');
				throw refusal;
			}

			const hasRead = Boolean(policy.dataGuard) && run.history.read.length > 0;
			const uses = hasRead && bases && run.history.freeUrls.usesFor(urls);
			const waived = !bases && policy.reportOnly;
			const assignments = urls.map((url, index) => {
				const basis = bases?.[index] ?? 'approval';
				const inherited = { parent: run.session.id, basis, approvalId, approvedBy, confidential: hasRead };
				return { url, task, inherited, waived };
			});
			const { findings, ...label } = await runSides(run, fetch, assignments);
			ctx.onLabel?.({ ...label, ...uses });

			const answers = given.map((url) => {
				const parsed = parseUrl(url);
				return { url, ...(parsed ? findings[urls.indexOf(wireKey(parsed))] : { error: 'not an http(s) URL' }) };
			});
			return { answers: answersOf(answers, ctx.maxResultBytes!) };
		},
	};
}
