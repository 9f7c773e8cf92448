import type { Decision } from '../policy/decision.ts';
import type { Target } from '../policy/target.ts';
import { Deadline } from '../deadline.ts';

export interface Hop {
	url: URL;
	target: Target;
	method: string;
	address?: string;
	status?: number;
}

/** What has happened so far in one call. Its error and its audit record are both read from here. */
export interface Call {
	deadline: Deadline;
	hops: Hop[];
	/** About the last hop. */
	decision?: Decision;
	/** Whether a server may have received a request. */
	sent: boolean;
	/** Whether a request carried one of the operator's credentials. */
	signedIn: boolean;
	/** HTTP bytes, headers included, before decompression. */
	bytesSent: number;
	bytesReceived: number;
	/** Awaited between a hop's check and its sending. */
	beforeSend?: () => Promise<void>;
}

export function startCall(deadline = new Deadline(undefined)): Call {
	return { deadline, hops: [], sent: false, signedIn: false, bytesSent: 0, bytesReceived: 0 };
}

export function isSafeMethod(method: string): boolean {
	return method === 'GET' || method === 'HEAD';
}
