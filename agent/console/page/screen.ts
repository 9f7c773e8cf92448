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
	/** As the header last read it. */
	access: AgentAccess;
	/** Has the header look again at what it shows. */
	refresh(this: void): void;
}

/** A part of a screen that is kept as the reader left it, and reads from Harper only until `signal` ends. */
export interface View {
	element: HTMLElement;
	follow(signal: AbortSignal): void;
}

/** A screen is made once and kept, with all that was typed, opened and paged in it. */
export interface Screen {
	element: HTMLElement;
	/** Called for each address within the screen. `signal` ends at the next address, and with it all reading. */
	show(route: Route, signal: AbortSignal): void;
}

export function currentRoute(): Route {
	const [, screen = '', id, query] = /^#\/([^/?]*)(?:\/([^?]+))?\/?(?:\?(.*))?$/.exec(location.hash) ?? [];
	// Unlike decodeURIComponent, this does not throw for a stray percent sign.
	const decoded = new URLSearchParams(`id=${id ?? ''}`).get('id');
	return { screen, id: decoded || undefined, query: new URLSearchParams(query) };
}

export function addressOf(screen: string, id?: string, query: Record<string, string> = {}): string {
	const search = String(new URLSearchParams(query));
	return `#/${screen}${id === undefined ? '' : `/${encodeURIComponent(id)}`}${search && `?${search}`}`;
}

export function logAddress(filters: Record<string, string>): string {
	return addressOf('log', undefined, filters);
}

/** For a link that leaves this page. It keeps a proxy's prefix. */
export function fullAddress(address: string): string {
	return new URL(address, location.href).href;
}

/** A prompter reads only their own conversations. */
export function mayRead({ user, may }: AgentAccess, owner: string): boolean {
	return may.administer || (may.prompt && user === owner);
}

/** Gives the view for a key, and keeps the latest few, so that a reader who comes back finds one as they left it. */
export function recentViews<Kept>(create: (key: string) => Kept, most = 30): (key: string) => Kept {
	const views = new Map<string, Kept>();
	return (key) => {
		const view = views.get(key) ?? create(key);
		views.delete(key);
		views.set(key, view);
		for (const oldest of [...views.keys()].slice(0, -most)) views.delete(oldest);
		return view;
	};
}
