import type { Explanation } from '../../../../utility/fetch/explain.ts';
import { code, fill, h, outside, type Child } from '../ui/dom.ts';
import type { Context } from '../screen.ts';
import { action, card, checkbox, chips, facts, field, form, hint, notice, select, textInput } from '../ui/widgets.ts';
import type { Tone } from '../ui/widgets.ts';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
const AFTER_READING = { allow: 'Allowed', ask: 'Needs approval', refuse: 'Refused' };

function verdictOf({ allowed, needsApproval, wouldRefuse, reason }: Explanation): [Tone, string] {
	if (allowed) return wouldRefuse ? ['warn', 'Sent only because of reportOnly'] : ['good', 'Allowed'];
	if (needsApproval) return ['warn', 'Needs approval'];
	return [
		'bad',
		['url_unresolvable', 'fetch_timeout', 'fetch_failed'].includes(reason ?? '') ? 'Would fail' : 'Refused',
	];
}

function explanationOf(request: string, explanation: Explanation): Child {
	const { message, wouldRefuse, addresses, proxied, rules, budgets = {}, dataGuard } = explanation;
	const { reason, rule } = wouldRefuse ?? explanation;
	const [tone, verdict] = verdictOf(explanation);
	const limits = Object.entries(budgets).map(([key, limit]) => code(`${key} ${limit}`));
	const typed = dataGuard?.afterReading !== 'allow' && ', unless the URL is a typed or stored one';
	return [
		notice(tone, h('strong', {}, verdict), h('p', {}, code(request)), message && h('p', {}, outside(message))),
		facts([
			['Reason', reason && code(reason)],
			['Rule', rule && code(rule)],
			['Addresses', addresses && chips(addresses.map(code))],
			['Route', proxied && 'Through the proxy'],
			['The host’s rules', rules && chips(rules.map(code))],
			['Budgets', limits.length > 0 && chips(limits)],
			['After a confidential read', dataGuard && [AFTER_READING[dataGuard.afterReading], typed]],
			['Its result', dataGuard?.confidential && 'Counts as confidential'],
		]),
	];
}

/** The URL is never taken from the page's address: the question looks its name up, which a link must not cause. */
export function explainCard({ api }: Context): HTMLElement {
	const method = select('method', METHODS);
	const url = textInput({ name: 'url', inputmode: 'url', placeholder: 'https://example.com/page', required: true });
	const confidential = checkbox('After a confidential read');
	const outcome = h('div', { class: 'stack', 'aria-live': 'polite' });

	async function ask(): Promise<void> {
		const fields = { url: url.value.trim(), method: method.value, confidential: confidential.input.checked };
		const explanation = await api<Explanation>('explain_agent_fetch', fields);
		fill(outcome, explanationOf(`${fields.method} ${fields.url}`, explanation));
	}

	const question = form(
		'stack',
		() => action(outcome, 'The URL was not judged', ask),
		h('div', { class: 'request' }, field('Method', method), field('URL', url)),
		h('div', { class: 'buttons' }, confidential.element, h('button', { class: 'primary' }, 'Check'))
	);
	return card('What would happen to this URL?', hint('The name is looked up, and nothing is sent.'), question, outcome);
}
