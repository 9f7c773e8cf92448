import { fork, type ChildProcess, type Serializable } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

/** A server in a process of its own, which answers one question at a time and never outlives its parent. */
export class ServerProcess<Question extends Serializable, Answer> {
	readonly #child: ChildProcess;

	constructor(file: URL) {
		this.#child = fork(file, { execArgv: [], serialization: 'advanced' });
		this.#child.on('exit', (code, signal) => {
			if (code !== 0) throw new Error(`the server ended with ${code ?? signal}`);
		});
	}

	async ask(question: Question): Promise<Answer> {
		this.#child.send(question);
		const [answer] = await once(this.#child, 'message');
		return answer as Answer;
	}
}

/** The server's side of `ServerProcess`. */
export function answerParent<Question, Answer>(answer: (question: Question) => Answer): void {
	process.on('message', (question) => {
		void Promise.resolve(answer(question as Question)).then((answered) => process.send?.(answered));
	});
	process.on('disconnect', () => process.exit());
}

export async function listen(server: Server, host: 'localhost' | '127.0.0.1'): Promise<number> {
	await once(server.listen({ host, port: 0, backlog: 1024 }), 'listening');
	return (server.address() as AddressInfo).port;
}
