import { h } from '../ui/dom.ts';
import type { Context } from '../screen.ts';
import { action, checkbox, field, form } from '../ui/widgets.ts';

/** Sends a prompt: the first of a conversation, or with `session_id` a later one. */
export function composer({ api }: Context, session_id: string | undefined, onSent: (id: string) => void): HTMLElement {
	const message = h('textarea', { name: 'message', rows: session_id ? '2' : '5', required: true });
	const confidential = checkbox('This prompt holds confidential data');
	const outcome = h('div');

	async function send(): Promise<void> {
		const fields = { session_id, message: message.value, confidential: confidential.input.checked };
		const reply = await api<{ session_id: string }>('agent_prompt', fields);
		element.reset();
		onSent(reply.session_id);
	}

	const element = form(
		'composer',
		() => action(outcome, 'The prompt was not sent', send),
		field(session_id ? 'Continue the conversation' : 'What should the agent do?', message),
		h('div', { class: 'buttons' }, confidential.element, h('button', { class: 'primary' }, 'Send')),
		outcome
	);
	message.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
		if (key === 'Enter' && (ctrlKey || metaKey)) element.requestSubmit();
	});
	return element;
}
