import type { AgentAccess } from '../../operations/replies.ts';
import type { Api } from './api.ts';

/** An address: `#/SCREEN/ID?QUERY`. Anyone can send a link, so opening one never does more than read. */
export interface Route {
	screen: string;
	id?: string;
	query: URLSearchParams;
}

export interface Context {
	api: Api;
	access: AgentAccess;
	/** Ends when the screen, or this part of it, is left. */
	signal: AbortSignal;
	/** Has the page's header look again at what it shows. */
	refresh(this: void): void;
}

export interface Screen {
	element: HTMLElement;
	/** Called for each address within the screen. `signal` ends at the next one. */
	show?(route: Route, signal: AbortSignal): void;
}

export function currentRoute(): Route {
	const [, screen = '', id, query] = /^#\/([^/?]*)(?:\/([^?]+))?\/?(?:\?(.*))?$/.exec(location.hash) ?? [];
	// Unlike decodeURIComponent, this does not throw for a stray percent sign.
	const decoded = new URLSearchParams(`id=${id ?? ''}`).get('id');
	return { screen, id: decoded || undefined, query: new URLSearchParams(query) };
}

export function addressOf(screen: string, id?: string): string {
	return `#/${screen}${id === undefined ? '' : `/${encodeURIComponent(id)}`}`;
}

export function logAddress(filters: Record<string, string>): string {
	const query = String(new URLSearchParams(filters));
	return `#/log${query && `?${query}`}`;
}

/** A prompter reads only their own conversations. */
export function mayRead({ user, may }: AgentAccess, owner: string): boolean {
	return may.administer || (may.prompt && user === owner);
}
