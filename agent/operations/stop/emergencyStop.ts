import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from '../../../utility/queue.ts';
import { messageOf } from '../../../utility/values.ts';
import type { LiveAgent } from '../../conversation/liveAgent.ts';
import type { Runs } from '../../conversation/runs.ts';
import { OperationError, type Host, type Table } from '../../host.ts';
import type { NodeAnswer, Stop } from '../replies.ts';
import { isKind, Orders, type Order } from './orders.ts';

const POLL_MS = 200;
const POLLS_PER_REPEAT = 50;
const KEY = 'stop';

/** The one row of a table that does not replicate, so that it outlasts a change of the node's name. */
interface State {
	id: typeof KEY;
	/** In force on this node, oldest first. */
	stops: Order[];
	/** The orders that this node has carried out, which must not stop it again once it is resumed. */
	obeyed: string[];
}

interface Parts {
	host: Host;
	agent: Pick<LiveAgent, 'settings' | 'patch'>;
	runs: Pick<Runs, 'stop'>;
}

export function describeStop({ user, node, time }: Stop): string {
	return `stopped by ${user} on ${node} at ${new Date(time).toISOString()}`;
}

/** Waits for all, and then throws the first failure. */
async function settleAll(work: unknown[]): Promise<void> {
	await Promise.allSettled(work);
	await Promise.all(work);
}

/**
 * A stop holds until someone resumes. Both take effect before anything is awaited, and are stored afterwards, so a slow
 * disk delays no stop, and no earlier resume can undo one.
 */
export class EmergencyStop {
	readonly #parts: Parts;
	readonly #orders: Orders;
	readonly #state: Table<State>;
	readonly #queue = new Queue();
	#stops: Order[] = [];
	#obeyed = new Set<string>();
	#unsaved = false;
	/** What a resume from another node goes back to, so that it starts no agent that the operator keeps off. */
	#enabledUnlessStopped: boolean;

	private constructor(parts: Parts) {
		this.#parts = parts;
		this.#orders = new Orders(parts.host);
		this.#state = parts.host.table({ name: 'hdb_agent_node', primaryKey: 'id', replicate: false });
		this.#enabledUnlessStopped = parts.agent.settings.enabled;
	}

	/** Puts a stored stop in force. No work may start before this settles. */
	static async open(parts: Parts): Promise<EmergencyStop> {
		const stop = new EmergencyStop(parts);
		const { stops = [], obeyed = [] } = (await stop.#state.get(KEY)) ?? {};
		const lapsed = (await stop.#orders.list()).filter(({ endsAtRestart }) => endsAtRestart);
		stop.#stops = [...stops];
		stop.#obeyed = new Set([...obeyed, ...lapsed.map(({ id }) => id)]);
		// The last process may have died before it had ended the conversations that wait.
		await settleAll([stop.current && stop.#halt(stop.current.user), stop.obey()]).catch((error) => stop.#report(error));
		if (parts.host.otherNodes) void stop.#listen();
		return stop;
	}

	/** The latest stop in force. */
	get current(): Stop | undefined {
		const latest = this.#stops.at(-1);
		return latest && { user: latest.user, node: latest.node, time: latest.time };
	}

	/** Set until the latest change is stored, which is tried again by itself. */
	get warning(): string | undefined {
		return this.#unsaved ? 'this could not be stored yet, so a restart may undo it' : undefined;
	}

	/** With `everywhere`, gives the answers of the other nodes. */
	async stop(user: string, everywhere: boolean): Promise<NodeAnswer[] | undefined> {
		const order = this.#orders.create(everywhere ? 'stopAll' : 'stopOne', user);
		this.#stops.push(order);
		const halted = this.#halt(user);
		const sent = this.#change('stopped', everywhere, () => {
			this.#obeyed.add(order.id);
			return this.#orders.send(order);
		});
		await settleAll([sent, halted]);
		return everywhere ? this.#orders.answersTo(order) : undefined;
	}

	async resume(user: string, everywhere: boolean): Promise<NodeAnswer[] | undefined> {
		const own = this.#stops.splice(0);
		this.#enabledUnlessStopped = true;
		this.#parts.agent.patch({ enabled: true });
		if (!everywhere && own.length === 0) return undefined;
		const order = this.#orders.create('resumeAll', user);
		await this.#change('resumed', everywhere, async () => {
			const known = everywhere ? [...own, ...(await this.#orders.list())] : own;
			const ended = known.filter((one) => isKind(one, 'stopOne') || (everywhere && isKind(one, 'stopAll')));
			if (everywhere) await this.#orders.send({ ...order, ends: [...new Set(ended.map(({ id }) => id))] });
			for (const one of ended) await this.#orders.withdraw(one);
		});
		return everywhere ? this.#orders.answersTo(order) : undefined;
	}

	/** Ends all work, as `agent.enabled: false` in the config would. Nothing is stored. */
	disable(by: string): Promise<void> {
		this.#enabledUnlessStopped = false;
		return this.#halt(by);
	}

	/** Carries out the orders that are new to this node, and answers each. */
	obey(): Promise<void> {
		return this.#queue.run(KEY, async () => {
			const orders = await this.#orders.list();
			const fresh = orders.filter((order) => !this.#obeyed.has(order.id) && !isKind(order, 'stopOne'));
			const outcomes = fresh.map((order) => this.#carryOut(order).then(() => undefined, messageOf));
			if (fresh.length === 0 && !this.#unsaved) return;
			this.#obeyed = new Set(orders.map(({ id }) => id));
			await this.#save();
			for (const [index, order] of fresh.entries()) await this.#orders.answer(order, await outcomes[index]);
		});
	}

	async #carryOut(order: Order): Promise<void> {
		const { host, agent } = this.#parts;
		const { ends, user, node } = order;
		if (!ends) {
			this.#stops.push(order);
			host.log.notify(`${user} on ${node} stopped the agent`);
			return this.#halt(`${user} on ${node}`);
		}
		const wasStopped = this.#stops.length > 0;
		this.#stops = this.#stops.filter(({ id }) => !ends.includes(id));
		if (this.current) throw new Error(`it was also ${describeStop(this.current)}, unknown to this resume`);
		if (!this.#enabledUnlessStopped) throw new Error('agent.enabled is false in its config');
		agent.patch({ enabled: true });
		if (wasStopped) host.log.notify(`${user} on ${node} resumed the agent`);
	}

	#halt(by: string): Promise<void> {
		this.#parts.agent.patch({ enabled: false });
		return this.#parts.runs.stop(by);
	}

	async #save(): Promise<void> {
		const saving = this.#state.put({ id: KEY, stops: [...this.#stops], obeyed: [...this.#obeyed] });
		this.#unsaved = await saving.then(
			() => false,
			() => true
		);
		return saving;
	}

	/** Stores a change that an operator made on this node, and tells the others, each whether or not the other fails. */
	#change(done: string, everywhere: boolean, tell: () => Promise<void>): Promise<void> {
		return this.#queue.run(KEY, async () => {
			const [told, saved] = await Promise.allSettled([tell(), this.#save()]);
			if (saved.status === 'rejected') this.#report(saved.reason);
			if (told.status === 'fulfilled' || !everywhere) return;
			const untold = `this node has ${done}, but the others could not be told, so send this to each`;
			throw new OperationError(502, `${untold}: ${messageOf(told.reason)}`);
		});
	}

	#report(error: unknown): void {
		this.#parts.host.log.error(`a stop or resume may be missed, or lost at a restart: ${messageOf(error)}`);
	}

	async #listen(): Promise<never> {
		for (let polls = 1, failing = false; ; polls++) {
			await sleep(POLL_MS, undefined, { ref: false });
			try {
				await this.obey();
				if (polls % POLLS_PER_REPEAT === 0) await this.#queue.run(KEY, () => this.#orders.repeatUnanswered());
				failing = false;
			} catch (error) {
				if (!failing) this.#report(error);
				failing = true;
			}
		}
	}
}
