import { decide, type GuardDecision } from '../../../utility/gate/guard/decide.ts';
import { START, step } from '../../../utility/gate/guard/step.ts';
import { BROWSE } from '../../../utility/hdbTerms.ts';
import { HttpFetchError, invalid } from '../../../utility/httpFetchError.ts';
import { modelOf, type BrowseContext, type Run } from '../../conversation/run.ts';
import { guardHold, guardRefusal } from '../../tools/guardObjection.ts';
import type { HttpFetchTool } from '../../tools/httpFetchTool.ts';
import type { AgentTool, ToolContext } from '../../tools/tool.ts';
import { answersOf, leastBytesFor, type Answer } from './answers.ts';
import { browseDefinition, parseBrowse, type BrowseArguments } from './definition.ts';
import { findingOf, labelOf, Sides, type Finding } from './sides.ts';

interface Plan extends BrowseArguments {
	task: string;
	decision: GuardDecision;
	/** Those of `urls` that the decision is on. Under `action: refuse`, the free ones go, and the rest are refused. */
	chosen: string[];
}

/** Each side conversation stores the task, and sends it to the model with every turn. */
const MAX_PROMPT_AS_TASK = 100_000;
const MAY_CARRY = 'Its task and each of its URLs may reach any host that the policy admits';
const ADVICE = 'It is free with no task and only URLs that were typed in a prompt or read from a storedUrls attribute';
const NOT_FREE = `refused by policy (agent.httpFetch.dataGuard), as a URL that is not typed or stored, or has no use left`;

function planOf(args: unknown, { run: { agent, session }, conversation, maxResultBytes }: BrowseContext<Run>): Plan {
	const policy = agent.policy!;
	const { given, urls, task: ownTask } = parseBrowse(args, policy.browse!.maxUrls);
	if (leastBytesFor([...given.keys()]) > maxResultBytes!) {
		throw invalid(
			'urls',
			"holds more than the answers have room for, in one result and in the model's context; browse fewer at a time"
		);
	}
	const task = ownTask ?? session.messages[0]!.content;
	if (task.length > MAX_PROMPT_AS_TASK) {
		throw invalid('task', `must be given, since the first prompt has over ${MAX_PROMPT_AS_TASK} characters`);
	}
	const decideOn = (some: string[]): GuardDecision =>
		decide(policy, conversation!.state, { type: 'browse', urls: some, ownTask: ownTask !== undefined });
	let chosen = urls;
	if (decideOn(urls).outcome === 'refused') {
		const free = urls.reduce<string[]>(
			(some, url) => (decideOn([...some, url]).outcome === 'free' ? [...some, url] : some),
			[]
		);
		if (free.length > 0) chosen = free;
	}
	return { given, urls, task, chosen, decision: decideOn(chosen) };
}

/** Undefined for arguments that the handler will refuse. */
function validPlan(args: unknown, ctx: BrowseContext<Run>): Plan | undefined {
	try {
		return planOf(args, ctx);
	} catch (error) {
		if (error instanceof HttpFetchError) return undefined;
		throw error;
	}
}

/** @param findings In the order of `urls`. */
function resultOf(
	{ given, urls }: Plan,
	findings: readonly Finding[],
	{ maxResultBytes }: ToolContext
): { answers: Answer[] } {
	const answers = [...given].map(([url, key]) => ({
		url,
		...(key ? findings[urls.indexOf(key)] : { error: 'not an http(s) URL' }),
	}));
	return { answers: answersOf(answers, maxResultBytes!) };
}

/** `browse` runs a task for each URL, which knows that URL and its instructions, and nothing else. */
export function browseTool(fetch: HttpFetchTool): AgentTool {
	const { policy } = fetch;

	async function recordRefusal(urls: readonly string[], ctx: ToolContext, why: string): Promise<void> {
		// As the model's own request, a typed or stored URL would be free.
		const conversation = { ...ctx.conversation!, state: step(START, { type: 'result', confidential: true }) };
		await Promise.allSettled(urls.map(async (url) => fetch.declined?.({ url }, { ...ctx, conversation }, why)));
	}

	return {
		def: browseDefinition(policy),

		async hold(args, ctx: BrowseContext) {
			const plan = validPlan(args, ctx);
			const hold = plan && guardHold(plan.decision, BROWSE, MAY_CARRY, ctx);
			return hold && { ...hold, browse: { task: plan.task, urls: plan.urls } };
		},

		declined: (args, ctx: BrowseContext<Run>, why) => recordRefusal(validPlan(args, ctx)?.urls ?? [], ctx, why),

		async salvage(args, ctx: BrowseContext<Run>) {
			const { agent, session } = ctx.run;
			const [plan, sides] = [validPlan(args, ctx), await session.sidesOfOpenCall()];
			if (sides.length === 0) return undefined;
			const findings = plan?.urls.map((_, index) => {
				const side = sides.find(({ id }) => id.endsWith(`.${index}`));
				return side ? findingOf(side) : { error: 'it never started' };
			});
			return { ...labelOf(agent, sides), result: plan && resultOf(plan, findings!, ctx) };
		},

		async handler(args, ctx: BrowseContext) {
			const { run, conversation, approvalId, approvedBy } = ctx;
			ctx.onLabel?.({ confidential: false });
			const plan = planOf(args, ctx);
			const { urls, task, chosen, decision } = plan;
			const refusal = guardRefusal(decision, BROWSE, ADVICE);
			await recordRefusal(
				urls.filter((url) => refusal || !chosen.includes(url)),
				ctx,
				'confidential_data'
			);
			if (refusal) throw refusal;
			const { spent } = decision;
			if (spent) await conversation!.spend(spent);

			const sides = new Sides(run);
			const confidential = Boolean(policy.dataGuard) && conversation!.state.confidential;
			const common = { instructions: task, model: modelOf(run), waived: decision.outcome === 'waived' };
			const findings = await Promise.all(
				urls.map(async (url, index) => {
					if (!chosen.includes(url)) return { error: NOT_FREE };
					const basis = spent?.typedUrls?.includes(url) ? 'typed_url' : decision.basis;
					const inherited = { parent: run.session.id, basis, approvalId, approvedBy, confidential } as const;
					return sides.find(index, { ...common, url: new URL(url), inherited });
				})
			);
			ctx.onLabel?.(labelOf(run.agent, sides.started));
			return resultOf(plan, findings, ctx);
		},
	};
}
