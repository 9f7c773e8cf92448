import { statSync } from 'node:fs';
import { messageOf, valueAt } from '../../utility/values.ts';
import type { BootInputs } from '../config/bootConfig.ts';
import { readConfigFile } from '../config/configFile.ts';
import { ownSettings } from '../config/snapshot.ts';
import { updateSnapshot } from '../config/write/updateSnapshot.ts';
import { OperationError } from '../host.ts';

/** @throws {OperationError} When the block under that root key holds settings that exist nowhere else. */
export function refuseToLose(key: string, operation: string, { path, ...inputs }: BootInputs): void {
	const root = path === undefined ? inputs.root : readConfigFile(path).root;
	const holdsSettings =
		key === 'agent'
			? ownSettings({ ...inputs, root }).length > 0
			: valueAt(root, [key, key === 'mcp' ? 'operations' : 'generative']) !== undefined;
	if (!holdsSettings) return;
	const advice = key === 'agent' ? 'To upgrade, use set_configuration with agent_package' : 'Edit the file instead';
	const message = `${operation} would delete the agent's settings under ${key} in the config file, so it was not run. ${advice}`;
	throw new OperationError(409, message);
}

export interface FileEvents {
	/** The file no longer names the plugin. */
	dropped(): void;
	problem(message: string): void;
}

/** Gives a function that looks whether the config file has changed, whoever changed it. It never throws. */
export function fileWatcher({ path, ...inputs }: BootInputs, events: FileEvents): () => void {
	let state = { stamp: '', mounted: false, lost: false };

	function look(file: string): void {
		const stats = statSync(file, { throwIfNoEntry: false });
		const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
		const before = state;
		state = { ...before, stamp };
		if (!stats || stamp === before.stamp) return;
		const now = readConfigFile(file);
		// It is being written, or the next boot will say what is wrong with it.
		if (now.problems.length > 0) return;
		state.mounted = valueAt(now.root, ['agent', 'package']) !== undefined;
		if (before.mounted && !state.mounted) events.dropped();
		state.lost = updateSnapshot(now, inputs).lost;
		// At the first look, the boot has said it.
		if (state.lost && !before.lost && before.stamp && state.mounted) {
			events.problem('agent.httpFetch is gone from the config file. It holds until a restart; then the tool is off');
		}
	}

	return () => {
		const first = !state.stamp;
		try {
			if (path !== undefined) look(path);
		} catch (error) {
			if (!first) events.problem(`a change of the config file could not be noted: ${messageOf(error)}`);
		}
	};
}
