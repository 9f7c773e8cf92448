import type { ContentKind } from '../reading/contentKind.ts';
import { Turns, type Taker } from '../turns.ts';

const SLOTS = 8;
/** After this, a download stops counting until it is complete, so that slow servers cannot keep others out. */
const DOWNLOAD_MS = 500;

/** One for each kind, so that slow PDFs delay no page. For the whole process, as its memory is. */
const turnsByKind = new Map<ContentKind, Turns>();

/**
 * One call's slot among the large bodies that are being downloaded or converted. Downloads outrun conversion, so
 * without a limit every waiting call would hold its whole body. The others leave theirs with the server meanwhile.
 */
export class Slot {
	#occupy: (() => () => void) | undefined;
	#free: (() => void) | undefined;
	#timer: NodeJS.Timeout | undefined;

	async take(kind: ContentKind, signal: AbortSignal, taker: Taker = {}): Promise<void> {
		const turns = turnsByKind.get(kind) ?? new Turns(SLOTS);
		turnsByKind.set(kind, turns);
		this.#free = await turns.take(signal, taker);
		this.#occupy = () => turns.occupy(taker.user);
		this.#timer = setTimeout(() => this.leave(), DOWNLOAD_MS);
	}

	/** The body is in memory, and counts until `leave`. */
	keep(): void {
		clearTimeout(this.#timer);
		this.#free ??= this.#occupy?.();
	}

	leave(): void {
		clearTimeout(this.#timer);
		this.#free?.();
		this.#free = undefined;
	}
}
