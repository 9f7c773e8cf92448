import type { Caller } from '../gate/caller.ts';

export type { Label } from '../gate/caller.ts';

/** What the gate knows of a caller, and what shapes only the result. */
export interface CallContext extends Caller {
	/** The most that the result may take as JSON. */
	maxResultBytes?: number;
	/** True for a call that a model wrote: `main` is then the default format, and a rate limit is waited out. */
	forModel?: boolean;
}
