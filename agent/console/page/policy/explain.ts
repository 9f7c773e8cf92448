import type { ExplainReply } from '../../../operations/fetchOperations.ts';
import { METHODS } from '../log/filters.ts';
import { ERRORS, wordsFor } from '../log/words.ts';
import type { Context } from '../screen.ts';
import { act, checkbox, field, form, select, textInput } from '../ui/controls.ts';
import { code, fill, h, outside, type Child } from '../ui/dom.ts';
import { card, chips, detail, facts, hint, notice, type Tone } from '../ui/widgets.ts';

const READ = {
	untrusted: 'Pages, or other harmless results',
	confidential: 'Confidential data',
	nothing: 'Nothing yet',
};

function verdictOf({ allowed, needsApproval, wouldRefuse, reason = '' }: ExplainReply): [Tone, string] {
	if (allowed) return wouldRefuse ? ['warn', 'Sent only because the policy is not enforced'] : ['good', 'Allowed'];
	if (needsApproval) return ['warn', 'Needs approval'];
	return ['bad', reason in ERRORS ? 'Would fail' : 'Refused'];
}

function causeOf(explanation: ExplainReply): Child[] {
	const { reason, rule } = explanation.wouldRefuse ?? explanation;
	if (reason === undefined) {
		if (rule) return [['It is admitted by ', code(rule), ' on the allow-list.']];
		const which = explanation.admittedBy === 'publicOnly' ? 'any public host' : 'any host';
		return [`There is no allow-list, so ${which} is admitted.`];
	}
	const words = wordsFor(reason);
	const said = (!words || reason === 'validation_error') && explanation.message;
	return [words && `${words}.`, said && outside(said), detail('Code and rule:', reason, rule)];
}

function explanationOf(request: string, explanation: ExplainReply): Child {
	const { addresses, proxied, rules, budgets = {}, dataGuard } = explanation;
	const [tone, verdict] = verdictOf(explanation);
	const limits = Object.entries(budgets).map(([key, limit]) => code(`${key} ${limit}`));
	return [
		explanation.stopped && notice('bad', 'Stopped', 'Nothing is sent while the agent is stopped. Once it is resumed:'),
		notice(tone, verdict, code(request), ...causeOf(explanation)),
		facts([
			['Addresses', addresses && chips(addresses.map(code))],
			['Route', proxied && 'Through the proxy'],
			['The host’s rules', rules && chips(rules.map(code))],
			['Budgets', limits.length > 0 && chips(limits)],
			['Its result', dataGuard?.confidential && 'Counts as confidential'],
		]),
	];
}

/** The URL is never taken from the page's address: the question looks its name up, which a link must not cause. */
export function explainCard({ api }: Context): HTMLElement {
	const method = select('method', METHODS);
	const url = textInput({ name: 'url', inputmode: 'url', placeholder: 'https://example.com/page', required: true });
	const read = select('read', READ);
	const typed = checkbox('The URL was typed in the prompt');
	const pressed = h('button', { class: 'primary' }, 'Check');
	const outcome = h('div', { class: 'stack', 'aria-live': 'polite' });

	const asked = () => ({
		url: url.value.trim(),
		method: method.value,
		typed: typed.input.checked,
		untrusted: read.value !== 'nothing',
		confidential: read.value === 'confidential',
	});

	async function ask(): Promise<void> {
		const fields = asked();
		const explanation = await api<ExplainReply>('explain_agent_fetch', fields);
		// A verdict stands only beside its own question.
		if (JSON.stringify(fields) !== JSON.stringify(asked())) return;
		fill(outcome, explanationOf(`${fields.method} ${fields.url}`, explanation));
	}

	const question = form(
		'stack',
		() => act({ pressed, pending: 'Checking…', outcome, failed: 'The URL was not judged' }, ask),
		h('div', { class: 'request' }, field('Method', method), field('URL', url)),
		field('What the conversation has read', read),
		h('div', { class: 'buttons' }, typed.element, pressed)
	);
	question.addEventListener('input', () => fill(outcome));
	return card(
		'Try a URL',
		hint('You get the verdict that a run of yours would. The name is looked up, and nothing is sent.'),
		question,
		outcome
	);
}
