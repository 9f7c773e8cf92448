import { readFileSync } from 'node:fs';

/** The `tables` that a release stored, and what it answered for them. Fetch records expire, so it all moves to today. */
export function readReleased(file) {
	const text = readFileSync(new URL(file, import.meta.url), 'utf8');
	const [{ time }] = JSON.parse(text).tables.hdb_agent_fetch;
	const [then, now] = [time, Date.now() - 1000].map((ms) => String(ms).slice(0, -3));
	return JSON.parse(text.replaceAll(then, now));
}

export async function putRows(host, tables) {
	for (const [name, rows] of Object.entries(tables)) for (const row of rows) await host.tables.get(name).put(row);
}
