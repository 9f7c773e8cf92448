import type { FetchCsvPage } from '../../../operations/replies.ts';
import type { Api } from '../api.ts';
import { act, button } from '../ui/controls.ts';
import { fill, h } from '../ui/dom.ts';
import { number } from '../ui/format.ts';

/** The file is put together in the page's memory. */
const MAX_EXPORTED = 200_000;
const REVOKE_AFTER_MS = 60_000;

function save(name: string, parts: string[]): void {
	const href = URL.createObjectURL(new Blob(parts, { type: 'text/csv' }));
	h('a', { href, download: name }).click();
	setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}

/** Saves every matching record, or else nothing: a part would pass for the whole. */
export function exportButton(api: Api, fields: object, outcome: HTMLElement): HTMLElement {
	async function download(pressed: HTMLElement): Promise<void> {
		const parts: string[] = [];
		let [cursor, total] = [undefined as string | undefined, 0];
		do {
			if (total >= MAX_EXPORTED) throw new Error(`over ${number(MAX_EXPORTED)} calls match, so choose a shorter time`);
			const page = await api<FetchCsvPage>('list_agent_fetches', { ...fields, format: 'csv', limit: 1000, cursor });
			parts.push(page.csv);
			[cursor, total] = [page.next, total + page.count];
			fill(pressed, `Exporting… ${number(total)}`);
		} while (cursor);
		save('fetch-log.csv', parts);
	}
	return button('Export as CSV', 'small', (pressed) =>
		act({ pressed, pending: 'Exporting…', outcome, failed: 'Nothing was exported' }, () => download(pressed))
	);
}
