import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const HEADER_BYTES = 12;
const TYPE_A = 1;
const [FOUND, NO_SUCH_NAME] = [0x8180, 0x8183];
/** The name of the question, type A, class IN, no time to live, and 127.0.0.1. */
const LOOPBACK_RECORD = Buffer.from('c00c000100010000000000047f000001', 'hex');

export const SEARCH_DOMAIN = 'corp.test';
const ANSWER_MS = 100;

/**
 * A name server (RFC 1035) for the network of `isolated`. A name in the search domain is 127.0.0.1, after a delay. One
 * that starts with `stalled` gets no answer, and any other does not exist. Gives the names that it is asked.
 */
export async function serveNames() {
	const asked = new Set();
	const socket = createSocket('udp4', (query, { port, address }) => {
		const labels = [];
		let end = HEADER_BYTES;
		while (query[end]) labels.push(query.toString('latin1', end + 1, (end += query[end] + 1)));
		const name = labels.join('.');
		asked.add(name);
		if (name.startsWith('stalled')) return;

		const found = name.endsWith(`.${SEARCH_DOMAIN}`);
		const records = found && query.readUInt16BE(end + 1) === TYPE_A ? [LOOPBACK_RECORD] : [];
		const reply = Buffer.concat([query.subarray(0, end + 5), ...records]);
		reply.writeUInt16BE(found ? FOUND : NO_SUCH_NAME, 2);
		reply.fill(0, 6, HEADER_BYTES).writeUInt16BE(records.length, 6);
		setTimeout(() => socket.send(reply, port, address), found ? ANSWER_MS : 0);
	});
	await once(socket.bind(53, '127.0.0.1').unref(), 'listening');
	return asked;
}
