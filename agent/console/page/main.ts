import type { AgentAccess } from '../../operations/replies.ts';
import { connect } from './api.ts';
import { signInAgain, signInForm, TITLE } from './signIn.ts';
import { fill, h } from './ui/dom.ts';
import { hint } from './ui/widgets.ts';

/** The screens load while the password is typed. */
const shell = import('./shell.ts').catch(() => undefined);

async function start(token: string): Promise<void> {
	const screens = await shell;
	if (!screens) throw new Error('Part of the console did not load. Reload this page.');
	const refused = () => Promise.reject(new Error('Harper did not take its own token.'));
	const access = await connect(token, refused)<AgentAccess>('get_agent_access');
	const signedIn = new AbortController();
	function signOut(): void {
		signedIn.abort();
		showSignIn();
	}
	const api = connect(token, () => (signedIn.signal.aborted ? refused() : signInAgain(access.user, signOut)));
	screens.showShell(api, access, signedIn.signal, signOut);
}

/** The address stays as it is, so a link leads to its screen after the sign-in. */
function showSignIn(): void {
	const footer = hint('Use your Harper account. Nothing is stored in this browser, so a reload signs you out.');
	document.title = TITLE;
	fill(document.body, h('main', { class: 'sign-in' }, signInForm(start, footer)));
	document.querySelector('input')?.focus();
}

showSignIn();
