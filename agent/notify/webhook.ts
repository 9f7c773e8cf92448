import { createHmac } from 'node:crypto';
import type { Variables } from '../../utility/config/variables.ts';
import { createGuardedFetch } from '../../utility/fetch/guardedFetch.ts';
import { retryAfterMs } from '../../utility/gate/retryAfter.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import { hostEntryOf, type NotifySettings } from '../config/notifySettings.ts';
import { defaultFormat, NOTICE_BODIES, type Notice } from './formats.ts';

export interface DeliveryFailure {
	/** Our own words: the receiver's, or an error's, could hold the URL. */
	cause: string;
	final?: boolean;
	retryAfterMs?: number;
}

/** One try. It never throws. */
export type Webhook = (id: string, notice: Notice) => Promise<DeliveryFailure | undefined>;

const GONE = 410;

/** Posts to one receiver, as https://github.com/standard-webhooks/standard-webhooks specifies. */
export function webhookOf(settings: NotifySettings, variables: Variables, timeoutMs = 15_000): Webhook {
	const { url, key, proxy, format = defaultFormat(url) } = settings;
	const fetch = createGuardedFetch({ allow: [hostEntryOf(url)], publicOnly: false, timeoutMs, proxy, variables });

	return async (id, notice) => {
		const body = JSON.stringify(NOTICE_BODIES[format](notice));
		const timestamp = String(Math.floor(Date.now() / 1000));
		const signature = key && createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
		const headers = {
			'content-type': 'application/json',
			'user-agent': `${PACKAGE_NAME}/${VERSION}`,
			'webhook-id': id,
			'webhook-timestamp': timestamp,
			...(signature && { 'webhook-signature': `v1,${signature}` }),
		};
		try {
			const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual' });
			await response.body?.cancel().catch(() => {});
			if (response.ok) return undefined;
			const { status } = response;
			const askedMs = retryAfterMs({ status, header: (name) => response.headers.get(name) ?? undefined });
			return {
				cause: `the receiver answered ${status}`,
				final: status === GONE,
				retryAfterMs: askedMs < Infinity ? askedMs : 0,
			};
		} catch (error) {
			if (!(error instanceof HttpFetchError)) return { cause: 'fetch_failed' };
			return { cause: error.reason ? `${error.code} (${error.reason})` : error.code };
		}
	};
}
