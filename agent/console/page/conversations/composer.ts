import type { PromptReply } from '../../../operations/replies.ts';
import { hasStatus } from '../api.ts';
import type { Context } from '../screen.ts';
import { act, checkbox, field, form } from '../ui/controls.ts';
import { fill, h, type Child } from '../ui/dom.ts';
import { failure, notice } from '../ui/widgets.ts';

export interface Target {
	/** Absent for a new conversation. */
	session_id?: string;
	/** Asked before each prompt. */
	mayPrompt?(): Promise<boolean>;
	sent(session_id: string): void;
}

/** `crypto.randomUUID` is missing from a page that came over plain HTTP. */
export function newKey(): string {
	return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

export function promptFailure(error: unknown): Child {
	if (!hasStatus(error, 0)) return failure('The prompt was not taken', error);
	const advice = 'No answer came from Harper. Send it again: if it did arrive, it will not run twice.';
	return h('div', { role: 'alert' }, notice('warn', 'The prompt may not have arrived', advice));
}

/** Sends a prompt. One that is sent again unchanged has the same key, so Harper runs it once. */
export class Composer {
	readonly element: HTMLFormElement;
	readonly #message: HTMLTextAreaElement;
	readonly #confidential = checkbox('This prompt holds confidential data');
	readonly #send = h('button', { class: 'primary' }, 'Send');
	/** Apart from the button's own state, which is that of a prompt on its way. */
	readonly #gate = h('fieldset', {}, this.#send);
	readonly #outcome = h('div');
	readonly #context: Context;
	readonly #target: Target;
	#unconfirmed: { message: string; confidential: boolean; idempotency_key: string } | undefined;

	constructor(context: Context, target: Target) {
		[this.#context, this.#target] = [context, target];
		const { session_id } = target;
		this.#message = h('textarea', { name: 'message', rows: session_id ? '2' : '5', required: true });
		this.element = form(
			'composer',
			() => this.#submit(),
			field(session_id ? 'Continue the conversation' : 'What should the agent do?', this.#message),
			h('div', { class: 'buttons' }, this.#confidential.element, this.#gate),
			this.#outcome
		);
		this.#message.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
			if (key === 'Enter' && (ctrlKey || metaKey)) this.#send.click();
		});
	}

	/** While a run is under way, the next prompt can be typed and not sent. */
	set busy(busy: boolean) {
		this.#gate.disabled = busy;
	}

	/** Told of the key of each prompt that Harper has. What was typed since stays. */
	arrived(key: string | undefined): void {
		if (key === undefined || key !== this.#unconfirmed?.idempotency_key) return;
		if (this.#message.value === this.#unconfirmed.message) this.element.reset();
		this.#unconfirmed = undefined;
		fill(this.#outcome);
	}

	async #submit(): Promise<void> {
		if ((await this.#target.mayPrompt?.()) === false) return;
		const [message, confidential] = [this.#message.value, this.#confidential.input.checked];
		if (this.#unconfirmed?.message !== message || this.#unconfirmed.confidential !== confidential) {
			this.#unconfirmed = { message, confidential, idempotency_key: newKey() };
		}
		const fields = { session_id: this.#target.session_id, ...this.#unconfirmed };
		const failed = (error: unknown): Child => this.#unconfirmed && promptFailure(error);
		await act({ pressed: this.#send, pending: 'Sending…', outcome: this.#outcome, failed }, async () => {
			const reply = await this.#context.api<PromptReply>('agent_prompt', fields);
			this.arrived(fields.idempotency_key);
			this.#target.sent(reply.session_id);
		});
	}
}
