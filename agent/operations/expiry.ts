import { messageOf } from '../../utility/values.ts';
import type { LiveAgent } from '../conversation/liveAgent.ts';
import type { Runs } from '../conversation/runs.ts';
import type { Header } from '../conversation/sessionTables.ts';
import { OperationError, type Log } from '../host.ts';
import type { ApprovalReader } from './approvalReader.ts';

interface Parts {
	agent: LiveAgent;
	runs: Runs;
	approvals: ApprovalReader;
	log: Log;
}

const HOUR_MS = 3_600_000;
const MIN_PAUSE_MS = 250;
const RETRY_MS = 1000;
/** Timers do not follow a clock that is set, or a machine that sleeps. */
const MAX_PAUSE_MS = 60_000;

export function expiryOf(askedAt: number, hours: number | undefined): number | undefined {
	return hours === undefined ? undefined : askedAt + Math.ceil(hours * HOUR_MS);
}

async function deny({ agent, runs, approvals, log }: Parts, header: Header): Promise<void> {
	const stop = agent.admit();
	const approval = await approvals.openApproval(header);
	// The conversation may have asked anew since its header was read.
	if (!approval || approval.createdAt > header.updatedAt) return;
	const { id } = approval;
	const answer = { id, user: 'agent.approvalHours', approved: false, expired: true };
	await runs.approve(header.session_id, answer, stop);
	log.notify(`approval ${id} of conversation ${header.session_id} was denied, since nobody answered it in time`);
}

/**
 * Denies each approval that has waited for `approvalHours`. It keeps no state, so a restart loses none: all have the
 * same time to live, so none that is asked during a pause can fall due in it.
 */
export function startExpiry(parts: Parts, hours: number | undefined): void {
	if (hours === undefined) return;
	let failing = false;

	/** Gives the time of the next sweep. */
	async function sweep(): Promise<number> {
		let next = expiryOf(Date.now(), hours)!;
		let failure: unknown;
		for (const header of await parts.approvals.headers()) {
			// The header was last stored just after the approval, which need not be read until then.
			const due = expiryOf(header.updatedAt, hours)!;
			if (due > Date.now()) next = Math.min(next, due);
			else await deny(parts, header).catch((error) => (failure ??= error));
		}
		if (failure) throw failure;
		failing = false;
		return next;
	}

	function retry(error: unknown): number {
		// A refusal is no failure: someone has just answered, the agent is disabled, or too many runs are under way.
		if (!failing && !(error instanceof OperationError)) {
			failing = true;
			parts.log.error(`an expired approval could not be denied, and will be tried again: ${messageOf(error)}`);
		}
		return Date.now() + RETRY_MS;
	}

	async function again(): Promise<void> {
		const pauseMs = (await sweep().catch(retry)) - Date.now();
		setTimeout(() => void again(), Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, pauseMs))).unref();
	}
	void again();
}
