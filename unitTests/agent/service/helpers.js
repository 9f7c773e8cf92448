export const TOKEN = 'the-service-token';

/** Starts the service on a free loopback port. `env` may unset the token. */
export async function startService(box, env, { args = [], ...options } = {}) {
	const started = box.start(['serve', '--json', '--host', '127.0.0.1', ...args], {
		env: { PORT: '0', WEBFETCH_TOOL_TOKEN: TOKEN, ...env },
		...options,
	});
	const [line] = await started.waitFor('stdout', /^.*\n/);
	const { url, httpFetch } = JSON.parse(line);

	async function send(path, { headers = { authorization: `Bearer ${TOKEN}` }, ...init } = {}) {
		const response = await fetch(url + path, { headers, ...init });
		const text = await response.text();
		return {
			status: response.status,
			headers: response.headers,
			text,
			get body() {
				return JSON.parse(text);
			},
		};
	}
	const call = (name, input, init) => send(`/ops/${name}`, { method: 'POST', body: JSON.stringify(input), ...init });
	return { ...started, url, httpFetch, send, call };
}

/** Answers as the query says: `status`, `body`, `size` (that many bytes), and any other name as a header. */
export function scripted(request, response) {
	const query = new URL(request.url, 'http://localhost').searchParams;
	const { status = 200, body = '', size, ...headers } = Object.fromEntries(query);
	response.writeHead(Number(status), headers).end(size ? 'x'.repeat(Number(size)) : body);
}

export function scriptedUrl(server, answer) {
	return `${server.url}/?${new URLSearchParams(answer).toString()}`;
}
