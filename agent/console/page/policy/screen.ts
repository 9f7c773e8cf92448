import { isRecord, valueAt } from '../../../../utility/values.ts';
import { code, fill, h, outside, refill, type Child } from '../ui/dom.ts';
import { explainCard } from './explain.ts';
import { poll } from '../poll.ts';
import type { Context, Screen } from '../screen.ts';
import { stopCard } from './stop.ts';
import { card, chips, facts, failure, hint, loading, notice } from '../ui/widgets.ts';

/** Of `get_agent_config`. Every other key is a setting. */
interface ConfigReply {
	version: string;
	httpFetch: boolean | Record<string, unknown>;
	httpFetchSource: string;
	problems: string[];
}

/** Whatever keys there are, so that no setting is in force unseen. */
function settingOf(value: unknown): Child {
	if (isRecord(value)) return facts(Object.entries(value).map(([key, item]) => [code(key), settingOf(item)]));
	if (!Array.isArray(value)) return value !== null && code(typeof value === 'string' ? value : JSON.stringify(value));
	if (value.length === 0) return h('span', { class: 'hint' }, 'None');
	return chips(value.map((item) => code(typeof item === 'string' ? item : JSON.stringify(item))));
}

function tile(name: string, words: string): HTMLElement {
	return h('li', {}, h('span', {}, name), h('strong', {}, words));
}

function overviewOf(httpFetch: ConfigReply['httpFetch']): Child {
	if (httpFetch === false) return notice('plain', 'http_fetch is off, so the agent sends no request.');
	const { allow, publicOnly, dataGuard, browse, reportOnly } = isRecord(httpFetch) ? httpFetch : {};
	const guard = valueAt(dataGuard, ['action']) === 'refuse' ? 'Refuses' : 'Asks an approver';
	return [
		reportOnly === true && notice('warn', 'reportOnly is on: allow, rules and dataGuard are NOT enforced.'),
		h(
			'ul',
			{ class: 'tiles' },
			tile('Hosts', allow ? 'An allow-list' : publicOnly ? 'Public ones' : 'No allow-list'),
			tile('Data guard', dataGuard ? guard : 'Off'),
			tile('Browse', browse ? 'On' : 'Off')
		),
		httpFetch !== true && settingOf(httpFetch),
	];
}

function inForce({ httpFetch, httpFetchSource, problems, version, ...settings }: ConfigReply): Child {
	const source = hint('Set by ', outside(httpFetchSource), '. It is fixed until Harper restarts.');
	const problemList = problems.map((problem) => notice('warn', outside(problem)));
	return [
		problems.length > 0 && card('Problems in the config', problemList),
		card('In force', source, overviewOf(httpFetch)),
		card('The agent’s other settings', hint('Version ', outside(version)), settingOf(settings)),
	];
}

export function policyScreen(context: Context): Screen {
	const config = h('div', { class: 'stack' });
	fill(config, loading());
	poll({
		signal: context.signal,
		async round() {
			const reply = await context.api<ConfigReply>('get_agent_config', {}, context.signal);
			refill(config, reply, () => inForce(reply));
		},
		failed: (error) => refill(config, String(error), () => failure('The policy cannot be read', error)),
	});
	const tools = h('div', { class: 'stack' }, stopCard(context), explainCard(context));
	const heading = h('h1', { tabindex: '-1' }, 'Policy');
	return { element: h('div', { class: 'stack' }, heading, h('div', { class: 'policy' }, tools, config)) };
}
