import { codeOf } from '../../values.ts';
import { NetworkFault } from './causes.ts';

export const MAX_HEADER_BYTES = 128 * 1024;

/** undici gives several of these as a closed connection or a body of the wrong length, which could be tried again. */
const FAULTS: [inHead: RegExp, words: string][] = [
	[/^HTTP\/1\.\d 100\b/, 'it sent 100 Continue, which was not asked for'],
	[/^HTTP\/1\.\d 101\b/, 'it switched protocols, which was not asked for'],
	[/^(?!HTTP\/)/, 'it does not start with a status line'],
	[/^content-length:[^]*^content-length:/im, 'it gives Content-Length twice'],
	[/^content-length:(?![ \t]*\d+[ \t]*$)/im, 'its Content-Length is not one number'],
	[/^(?=[^]*\ncontent-length:)[^]*\ntransfer-encoding:/i, 'it gives both Content-Length and Transfer-Encoding'],
	[/[^\t\r\n -~\x80-\xff]|\r[^\n]/, 'a header holds a control character'],
	[/[^\r]\n/, 'a header line ends without a carriage return'],
];

const UNDICI_REFUSALS = new Set(['bad response', 'bad upgrade']);

/** The error of a response that ended before its headers did, as a fault that names what is wrong with `received`. */
export function blameHead(error: Error, received: readonly Buffer[]): Error {
	const code = codeOf(error) ?? '';
	const fault = (words: string): Error => new NetworkFault({ reason: 'bad_response', words, transient: false });
	if (code === 'UND_ERR_HEADERS_OVERFLOW') {
		return fault(`its response headers are too large: the limit is ${MAX_HEADER_BYTES / 1024} KB`);
	}
	const malformed = error.name === 'HTTPParserError' || code.startsWith('UND_ERR_RES_CONTENT_LENGTH');
	if (!malformed && !UNDICI_REFUSALS.has(error.message)) return error;
	const [head = ''] = Buffer.concat(received).toString('latin1', 0, MAX_HEADER_BYTES).split('\r\n\r\n', 1);
	const words = FAULTS.find(([pattern]) => pattern.test(head))?.[1];
	return fault(`its response is not valid HTTP${words ? `: ${words}` : ''}`);
}
