// Programs that lookup.test.js runs in an isolated network. Each prints what it saw, and must then end unaided.
import { spawn } from 'node:child_process';
import dns from 'node:dns';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { serveNames } from './nameServer.js';
import { systemLookup } from '../../dist/utility/gate/net/lookup.js';

const ask = (name) => systemLookup(name, () => true).catch(({ code }) => code);
const procFile = (pid, name) => {
	try {
		return fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
	} catch {
		return '';
	}
};
const helperOf = (parent) =>
	fs.readdirSync('/proc').find((pid) => procFile(pid, 'status').includes(`PPid:\t${parent}\n`) && isHelper(pid));
const isHelper = (pid) => procFile(pid, 'cmdline').includes('harper-agent-fetch-dns');
const until = async (condition) => {
	while (!condition()) await sleep(10);
};

/** Starts lookups that are wanted until the name server has them all. */
async function stallAll(asked, count) {
	const done = () => [...asked].filter((name) => name.startsWith('stalled')).length >= count;
	for (let index = 0; index < count; index++) systemLookup(`stalled${index}`, () => !done()).catch(() => {});
	await until(done);
}

const PROGRAMS = {
	async stalls() {
		const asked = await serveNames();
		await stallAll(asked, 48);
		const own = await Promise.all(['own1', 'own2'].map((name) => dns.promises.lookup(name)));
		const helper = helperOf(process.pid);
		return {
			searched: await ask('wiki'),
			missing: await ask('nowhere.test.'),
			inHostsFile: (await ask('localhost')).includes('127.0.0.1') && !asked.has('localhost'),
			own: own.map(({ address }) => address),
			inherited: procFile(helper, 'environ') + procFile(helper, 'cmdline'),
		};
	},
	async killed() {
		const asked = await serveNames();
		const answers = [ask('first')];
		await until(() => asked.size > 0);
		const helper = helperOf(process.pid);
		process.kill(Number(helper), 'SIGKILL');
		await answers[0];
		answers.push(ask('second'));
		return { answers: await Promise.all(answers), replaced: ![undefined, helper].includes(helperOf(process.pid)) };
	},
	async orphaned() {
		const asked = await serveNames();
		const parent = spawn(process.execPath, [import.meta.filename, 'waiting']);
		await until(() => asked.size > 0);
		const helper = helperOf(parent.pid);
		parent.kill('SIGKILL');
		await until(() => !isHelper(helper));
		return { hadHelper: helper !== undefined };
	},
	waiting: () => ask('stalled'),
	async worker() {
		await serveNames();
		const worker = new Worker(import.meta.filename, { argv: ['inWorker'], stdout: true });
		const [[printed]] = await Promise.all([once(worker.stdout, 'data'), once(worker, 'exit')]);
		await until(() => !helperOf(process.pid));
		return JSON.parse(printed);
	},
	inWorker: async () => ({ answer: await ask('wiki'), hadHelper: helperOf(process.pid) !== undefined }),
};

console.log(JSON.stringify(await PROGRAMS[process.argv[2]]()));
