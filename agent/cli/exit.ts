export const FINE = 0;
export const FAILED = 1;
export const BAD_USAGE = 2;
/** `ask --no-input` has left an approval waiting. */
export const WAITING = 3;
export type ExitCode = typeof FINE | typeof FAILED | typeof BAD_USAGE | typeof WAITING;

/** A command line or a config that cannot be acted on. */
export class UsageError extends Error {
	override name = 'UsageError';
	readonly faults: readonly string[];

	constructor(...faults: string[]) {
		super(faults.join('; '));
		this.faults = faults;
	}
}
