import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
	inputRequired,
	inputResponse,
	type InputRequiredResult,
	type ServerContext,
} from '@modelcontextprotocol/server';
import { HTTP_FETCH } from '../../utility/hdbTerms.ts';
import { headline, holdSections, linesOf } from '../tools/holdText.ts';
import type { HttpFetchTool } from '../tools/httpFetchTool.ts';
import type { Unfinished } from '../tools/toolResult.ts';
import type { Hold } from '../tools/approval.ts';
import type { ToolContext } from '../tools/tool.ts';

const KEY = 'approval';
/** A field that must be set, since a client may accept an empty form without showing it. */
const FORM = {
	type: 'object' as const,
	properties: { approve: { type: 'boolean' as const, title: 'Send this request', default: false } },
	required: ['approve'],
};
const DEFAULT_WAIT_MS = 600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_WAITING = 100;
/** A client may cut a longer message without saying so. */
const MAX_MESSAGE_CHARS = 100_000;
/** MCP does not say who that is. */
const APPROVER = 'mcp-user';

interface Waiting {
	args: unknown;
	ctx: ToolContext;
	hold: Hold;
	timer: NodeJS.Timeout;
}

function messageFor(hold: Hold, args: unknown): string {
	const held = { toolName: HTTP_FETCH, arguments: args, ...hold };
	const { sections, hint } = holdSections(held);
	const lines = sections.flatMap((section) => [`${section.label}:`, ...linesOf(section).map((line) => `| ${line}`)]);
	return [`${headline(held)}?`, '', ...lines, hint].join('\n');
}

/**
 * Asks the client's user by elicitation. A call ends with `input_required`, and comes again with the answer and with our
 * `requestState`; before the revision 2026-07-28, the SDK makes that round trip. The state is a random id that works once.
 */
export class Approvals {
	readonly waitMs: number;
	readonly #tool: HttpFetchTool;
	readonly #waiting = new Map<string, Waiting>();

	constructor(tool: HttpFetchTool, hours?: number) {
		this.#tool = tool;
		this.waitMs = hours === undefined ? DEFAULT_WAIT_MS : Math.min(hours * 3_600_000, MAX_TIMER_MS);
	}

	/** @throws {Error} When the question cannot be put. */
	async ask(args: unknown, ctx: ToolContext, hold: Hold): Promise<InputRequiredResult> {
		const message = messageFor(hold, args);
		const obstacle =
			(message.length > MAX_MESSAGE_CHARS && `it takes more than ${MAX_MESSAGE_CHARS} characters to show`) ||
			(this.#waiting.size >= MAX_WAITING && `${MAX_WAITING} approvals wait already`);
		if (obstacle) {
			await this.#record(args, ctx, 'approval_required');
			throw new Error(`this request needs approval, and ${obstacle}. Nothing was sent`);
		}

		const id = randomUUID();
		const timer = setTimeout(() => void this.#refuse(id, 'approval_expired'), this.waitMs).unref();
		this.#waiting.set(id, { args, ctx, hold, timer });
		const cancel = (): void => void this.#refuse(id, 'cancelled_by_operator');
		if (ctx.signal?.aborted) cancel();
		else ctx.signal?.addEventListener('abort', cancel);
		return inputRequired({
			inputRequests: { [KEY]: inputRequired.elicit({ message, requestedSchema: FORM }) },
			requestState: id,
		});
	}

	/**
	 * What an approved call adds to its context.
	 *
	 * @throws {Error} Unless the answer is a yes to this very call.
	 */
	async redeem(id: string, args: unknown, { inputResponses }: ServerContext['mcpReq']): Promise<ToolContext> {
		const waiting = this.#waiting.get(id);
		if (!waiting) throw new Error('approval_expired: that approval has expired or has been used. Nothing was sent');
		if (!isDeepStrictEqual(args, waiting.args)) {
			await this.#refuse(id, 'interrupted');
			throw new Error('that approval was for other arguments. Nothing was sent');
		}
		const answer = inputResponse(inputResponses, KEY);
		const answered = answer.kind === 'elicit' && answer.action !== 'cancel';
		if (answered && answer.action === 'accept' && answer.content?.approve === true) {
			this.#remove(id);
			return {
				approved: true,
				approvedObjections: waiting.hold.objections ?? [],
				approvedBy: APPROVER,
				approvalId: id,
			};
		}
		const why = answered ? 'denied_by_operator' : 'cancelled_by_operator';
		await this.#refuse(id, why);
		throw new Error(`${why}: the user did not approve this request. Nothing was sent`);
	}

	/** For a connection that has ended. */
	async close(): Promise<void> {
		await Promise.all([...this.#waiting.keys()].map((id) => this.#refuse(id, 'interrupted')));
	}

	#remove(id: string): Waiting | undefined {
		const waiting = this.#waiting.get(id);
		clearTimeout(waiting?.timer);
		this.#waiting.delete(id);
		return waiting;
	}

	async #refuse(id: string, why: Unfinished): Promise<void> {
		const waiting = this.#remove(id);
		if (waiting) await this.#record(waiting.args, { ...waiting.ctx, approvalId: id }, why);
	}

	/** Nothing was sent, so a record that cannot be written stops nothing. */
	async #record(args: unknown, ctx: ToolContext, why: string): Promise<void> {
		await this.#tool.declined?.(args, ctx, why).catch(() => {});
	}
}
