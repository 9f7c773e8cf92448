/** As `AbortSignal.any`, which on Node 20 leaves something on each source for good. Here `close` takes that back. */
export function anySignal(sources: readonly (AbortSignal | undefined)[]): { signal: AbortSignal; close(): void } {
	const controller = new AbortController();
	const abort = (): void => controller.abort(sources.find((each) => each?.aborted)?.reason);
	for (const each of sources) each?.addEventListener('abort', abort);
	if (sources.some((each) => each?.aborted)) abort();
	return {
		signal: controller.signal,
		close() {
			for (const each of sources) each?.removeEventListener('abort', abort);
		},
	};
}
