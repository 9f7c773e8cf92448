/** Makes `calls` calls, `atOnce` at a time. A lane starts its next call when its last has settled. */
export async function inLanes(
	calls: number,
	atOnce: number,
	call: (index: number, lane: number) => Promise<unknown>
): Promise<void> {
	let started = 0;
	const run = async (lane: number): Promise<void> => {
		while (started < calls) await call(started++, lane);
	};
	await Promise.all(Array.from({ length: atOnce }, (_, lane) => run(lane)));
}
