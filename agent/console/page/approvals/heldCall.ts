import type { HeldCall, ShownRequest } from '../../../types.ts';
import { code, codeBlock, h, jsonBlock, outside, type Child } from '../ui/dom.ts';
import { count } from '../ui/format.ts';
import { hint } from '../ui/widgets.ts';

function hostOf(url: string): string {
	return URL.parse(url)?.host ?? url;
}

/** What a call would do, in our words, and the host or tool that matters most. */
export function headline({ request, browse, host, toolName }: HeldCall): { verb: Child; subject: Child } {
	if (request) return { verb: ['Send a ', outside(request.method), ' request to'], subject: code(hostOf(request.url)) };
	if (browse) {
		const hosts = [...new Set(browse.urls.map(hostOf))];
		const subject = hosts.length === 1 ? hosts.map(code) : count(hosts.length, 'host');
		return { verb: `Browse, starting from ${count(browse.urls.length, 'URL')} on`, subject };
	}
	// An approval that 0.2.0 stored has no `request`.
	return host ? { verb: 'Send a request to', subject: code(host) } : { verb: 'Run the tool', subject: code(toolName) };
}

/** The URL, whole, with its host in bold. */
function urlOf(url: string): HTMLElement {
	const [, start = '', host = '', rest = url] = /^(\w+:\/\/(?:[^/\\?#]*@)?)([^/\\?#]*)(.*)$/s.exec(url) ?? [];
	return h('code', { class: 'url' }, outside(start), h('b', {}, outside(host)), outside(rest));
}

function requestOf({ method, url, headers, body }: ShownRequest): Child {
	const lines = Object.entries(headers).map(([name, value]) =>
		h('li', {}, h('span', {}, code(name), ': '), code(value))
	);
	const size = body ? `The body has ${count(new TextEncoder().encode(body).length, 'byte')}.` : 'There is no body.';
	return [
		h(
			'div',
			{ class: 'wire' },
			h('p', {}, h('b', {}, code(method)), ' ', urlOf(url)),
			lines.length > 0 && h('ul', { 'aria-label': 'Headers' }, lines),
			body && codeBlock(body)
		),
		hint(`${size} Any credentials from the policy are added when it is sent.`),
	];
}

function browseOf({ task, urls }: NonNullable<HeldCall['browse']>): Child {
	const items = urls.map((url) => h('li', {}, urlOf(url)));
	return [
		h('div', { class: 'wire' }, h('p', { class: 'label' }, 'Task'), codeBlock(task)),
		h('div', { class: 'wire' }, h('p', { class: 'label' }, count(urls.length, 'URL')), h('ol', {}, items)),
		hint('The task and each URL may reach any host that the policy admits.'),
	];
}

/** Nothing is shortened, folded away or left to scroll: the approver answers for all of it. */
export function exactly(call: HeldCall): Child {
	if (call.request) return requestOf(call.request);
	if (call.browse) return browseOf(call.browse);
	return [
		h('div', { class: 'wire' }, h('p', {}, h('b', {}, code(call.toolName))), jsonBlock(call.arguments)),
		hint('These are the arguments as the model wrote them.'),
	];
}
