import type { AgentAccess } from '../../operations/replies.ts';
import { ApiError, signIn } from './api.ts';
import { fill, h } from './ui/dom.ts';
import { icon } from './ui/icons.ts';
import { showShell } from './shell.ts';
import { action, field, form, hint, notice, textInput } from './ui/widgets.ts';

const TITLE = document.title;

async function start(username: string, password: string): Promise<void> {
	const signedIn = new AbortController();
	function signOut(expired: boolean): void {
		if (signedIn.signal.aborted) return;
		signedIn.abort();
		showSignIn(expired ? username : undefined);
	}
	const api = await signIn(username, password, () => signOut(true)).catch((error) => {
		throw error instanceof ApiError && error.status === 401 ? new Error('The username or password is wrong.') : error;
	});
	const access = await api<AgentAccess>('get_agent_access');
	showShell({ api, access, signal: signedIn.signal }, () => signOut(false));
}

/** The address stays as it is, so a link leads to its screen after the sign-in. */
function showSignIn(expiredUser?: string): void {
	const username = textInput({ name: 'username', autocomplete: 'username', required: true });
	const password = textInput({ name: 'password', type: 'password', autocomplete: 'current-password', required: true });
	const outcome = h('div');
	username.value = expiredUser ?? '';
	const signInForm = form(
		'card',
		() => action(outcome, 'You are not signed in', () => start(username.value.trim(), password.value)),
		h('div', { class: 'brand' }, icon('shield'), TITLE),
		h('h1', {}, 'Sign in'),
		expiredUser && notice('plain', 'Your sign-in has ended. Sign in again to go on where you were.'),
		!isSecureContext &&
			notice('warn', 'This page came over plain HTTP, so others on the network can read your password.'),
		field('Username', username),
		field('Password', password),
		h('button', { class: 'primary' }, 'Sign in'),
		outcome,
		hint('Use your Harper account. Nothing is stored in this browser, so a reload signs you out.')
	);
	document.title = TITLE;
	fill(document.body, h('main', { class: 'sign-in' }, signInForm));
	(expiredUser ? password : username).focus();
}

showSignIn();
