/** The server is down, busy, over its spending cap or misconfigured, so any other request would fail too. */
const OUTAGES = ['model_unavailable', 'model_busy', 'model_spending_cap', 'model_misconfigured'] as const;

/** After the outages come the codes that say something of one request, or of its reply. */
export type ModelErrorCode =
	| (typeof OUTAGES)[number]
	| 'model_refused'
	| 'model_context_full'
	| 'model_content_filter'
	| 'model_reply_cut_off'
	| 'model_reply_unusable';

export function isOutage(code: unknown): code is (typeof OUTAGES)[number] {
	return OUTAGES.some((outage) => outage === code);
}

/** Its message names the server and the cause, and never holds a secret. */
export class ModelError extends Error {
	readonly code: ModelErrorCode;
	/** The HTTP status, where the server refused. */
	readonly status: number | undefined;
	/** The same without any of the server's text, which may repeat the conversation. For Harper's log. */
	readonly summary: string;

	constructor(code: ModelErrorCode, message: string, details: { status?: number; summary?: string } = {}) {
		super(message);
		this.code = code;
		this.status = details.status;
		this.summary = details.summary ?? message;
	}
}
