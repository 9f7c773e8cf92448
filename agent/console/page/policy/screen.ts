import { isRecord, valueAt } from '../../../../utility/values.ts';
import type { HttpFetchConfig } from '../../../../utility/config/options.ts';
import { withAgentDefaults } from '../../../config/agentDefaults.ts';
import { poll } from '../poll.ts';
import type { Context, Screen } from '../screen.ts';
import { code, h, outside, refill, type Child } from '../ui/dom.ts';
import { card, chips, detail, facts, hint, loading, notice, tiles, titleBar } from '../ui/widgets.ts';
import { explainCard } from './explain.ts';
import { stopCard } from './stop.ts';

/** Of `get_agent_config`. Every other key is a setting. */
interface ConfigReply {
	version: string;
	/** As it was written, with its secrets masked. */
	httpFetch: HttpFetchConfig;
	httpFetchSource: string;
	problems: string[];
}

const CONFIG_POLL_MS = 10_000;

/** Whatever keys there are, so that no setting is in force unseen. */
function settingOf(value: unknown): Child {
	if (isRecord(value)) return facts(Object.entries(value).map(([key, item]) => [code(key), settingOf(item)]));
	if (!Array.isArray(value)) return value !== null && code(typeof value === 'string' ? value : JSON.stringify(value));
	if (value.length === 0) return h('span', { class: 'hint' }, 'None');
	return chips(value.map((item) => code(typeof item === 'string' ? item : JSON.stringify(item))));
}

function whyOff({ httpFetchSource }: ConfigReply): HTMLElement {
	const title = 'Fetching is off, so the agent sends no request';
	if (httpFetchSource === 'a malformed setting') {
		return notice('bad', title, 'Its policy could not be understood. Correct the problem above, and restart Harper.');
	}
	return notice(
		'warn',
		title,
		['It was turned off by ', outside(httpFetchSource), '.'],
		['To turn it on, set ', code('agent.httpFetch'), ' to ', code('true'), ' or to a policy, and restart Harper.'],
		[
			'A variable or flag such as ',
			code('AGENT_HTTPFETCH'),
			' is also written into the config file, so unsetting it is not enough: change the file too.',
		]
	);
}

function overviewOf({ httpFetch, httpFetchSource }: ConfigReply): Child {
	const policy: unknown = withAgentDefaults(httpFetch);
	const { allow, publicOnly, dataGuard, browse, reportOnly } = isRecord(policy) ? policy : {};
	const guard = valueAt(dataGuard, ['action']) === 'refuse' ? 'Refuses' : 'Asks an approver';
	const waived = 'What the allow-list, the rules or the guard would stop is sent, and marked in the fetch log.';
	return [
		hint('Set by ', outside(httpFetchSource), '. It is fixed until Harper restarts.'),
		reportOnly === true &&
			notice('warn', 'The policy only reports', waived, detail('Setting:', 'agent.httpFetch.reportOnly')),
		tiles([
			['Hosts', allow ? 'An allow-list' : publicOnly ? 'Public ones' : 'No allow-list'],
			['Data guard', dataGuard ? guard : 'Off'],
			['Browse', browse ? 'On' : 'Off'],
		]),
		settingOf(policy),
	];
}

function inForce(reply: ConfigReply): Child {
	const problems = reply.problems.map((problem) => notice('warn', undefined, outside(problem)));
	return [
		problems.length > 0 && card('Problems in the config', problems),
		card('In force', reply.httpFetch === false ? whyOff(reply) : overviewOf(reply)),
	];
}

export function policyScreen(context: Context): Screen {
	const [policy, settings, trouble] = [h('div', { class: 'stack' }), h('div'), h('div', {}, loading())];
	const others = h(
		'details',
		{ class: 'card', hidden: true },
		h('summary', {}, 'The agent’s other settings'),
		settings
	);
	const stop = stopCard(context);
	const columns = [
		h('div', { class: 'stack' }, stop.element, explainCard(context)),
		h('div', { class: 'stack' }, policy, others, trouble),
	];

	async function round(signal: AbortSignal): Promise<number> {
		const reply = await context.api<ConfigReply>('get_agent_config', {}, signal);
		const { httpFetch, httpFetchSource, problems, ...rest } = reply;
		refill(policy, [httpFetch, httpFetchSource, problems], () => inForce(reply));
		refill(settings, rest, () => settingOf(rest));
		others.hidden = false;
		return CONFIG_POLL_MS;
	}

	return {
		element: h('div', { class: 'stack' }, titleBar('Policy'), h('div', { class: 'policy' }, columns)),
		show(_, signal) {
			stop.follow(signal);
			poll({ signal, round: () => round(signal), trouble, failed: 'The policy cannot be read' });
		},
	};
}
