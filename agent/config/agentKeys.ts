import { looseName } from '../../utility/config/spelling.ts';

/** Whether Harper would answer 200 for a key of ours, or for a slip at one, and write nothing. */
export function isAgentKey(key: string): boolean {
	const loose = looseName(key);
	if (/^(?:agent)?httpfetch/.test(loose)) return true;
	return /^(?:agent|models|mcp)/.test(loose) && !/_(?:package|port)$/.test(key);
}
