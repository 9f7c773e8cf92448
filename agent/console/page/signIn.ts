import { createToken } from './api.ts';
import { act, button, field, form, textInput } from './ui/controls.ts';
import { h, type Child } from './ui/dom.ts';
import { icon } from './ui/icons.ts';
import { hint, notice } from './ui/widgets.ts';

export const TITLE = document.title;

export function brand(): HTMLElement {
	return h('div', { class: 'brand' }, icon('shield'), h('span', {}, TITLE));
}

/** @param user Set when only that user may sign in. */
export function signInForm(onToken: (token: string) => unknown, footer: Child, user?: string): HTMLElement {
	const username = textInput({ name: 'username', autocomplete: 'username', required: true });
	const password = textInput({ name: 'password', type: 'password', autocomplete: 'current-password', required: true });
	const [pressed, outcome] = [h('button', { class: 'primary' }, 'Sign in'), h('div')];
	if (user !== undefined) [username.value, username.readOnly, password.autofocus] = [user, true, true];
	const submit = () =>
		act({ pressed, pending: 'Signing in…', outcome, failed: 'You are not signed in' }, async () =>
			onToken(await createToken(username.value.trim(), password.value))
		);
	return form(
		'card',
		submit,
		brand(),
		h('h1', {}, user === undefined ? 'Sign in' : 'Your sign-in has ended'),
		user !== undefined && hint('Sign in again to go on where you were. What you typed is kept.'),
		!isSecureContext &&
			notice('warn', undefined, 'This page came over plain HTTP, so others on the network can read your password.'),
		field('Username', username),
		field('Password', password),
		pressed,
		outcome,
		footer
	);
}

/** Covers the page until the same user has signed in again, and gives their new token. */
export function signInAgain(user: string, signOut: () => void): Promise<string> {
	return new Promise((resolve) => {
		function onToken(token: string): void {
			cover.close();
			cover.remove();
			resolve(token);
		}
		const leave = button('Sign in as someone else', 'quiet', signOut);
		const cover = h('dialog', { class: 'sign-in', 'aria-label': 'Sign in' }, signInForm(onToken, leave, user));
		// Escape would uncover a page that can do nothing.
		cover.addEventListener('close', () => cover.isConnected && cover.showModal());
		document.body.appendChild(cover).showModal();
	});
}
