import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Engine } from '../../utility/fetch/engine.ts';
import { HttpFetchError } from '../../utility/httpFetchError.ts';
import { PACKAGE_NAME, VERSION } from '../../utility/version.ts';
import { requireAccess } from './access.ts';
import { failureReply } from './failureReply.ts';
import { createMetrics } from './metrics.ts';
import { observe, type Observed } from './observe.ts';
import { OPERATIONS, perform } from './operations.ts';

const MAX_BODY_BYTES = 6 * 1024 * 1024;

const measureBody = bodyLimit({
	maxSize: MAX_BODY_BYTES,
	onError: (context) => context.json({ error: 'bad_request', message: 'the request body is over 6 MB' }, 413),
});

/** Web streams cost more than a small fetch does, so a body that declares a length within the limit is spared them. */
const limit: MiddlewareHandler = (context, next) =>
	Number(context.req.header('content-length')) <= MAX_BODY_BYTES ? next() : measureBody(context, next);

export interface AppOptions {
	token: string | undefined;
	/** Told of what the caller hears only as `internal_error`. */
	onFault(error: unknown): void;
	/** Takes a line of the request log. False when it was dropped. */
	log(this: void, entry: object): boolean;
}

export function createApp(engine: Engine, options: AppOptions): Hono<Observed> {
	const operations = [...OPERATIONS.keys()];
	const access = requireAccess(options.token);
	const metrics = createMetrics();
	const app = new Hono<Observed>();

	app.use(observe(['/info', ...operations.map((name) => `/ops/${name}`)], metrics, options.log));
	app.on('GET', ['/healthz', '/readyz'], (context) => context.json({ status: 'ok' }));
	app.get('/info', access, (context) => context.json({ name: PACKAGE_NAME, version: VERSION, operations }));
	app.get('/metrics', access, async (context) =>
		context.body(await metrics.registry.metrics(), 200, { 'content-type': metrics.registry.contentType })
	);

	app.use('/ops/*', access);
	app.post('/ops/:name', limit, async (context) => {
		const operation = OPERATIONS.get(context.req.param('name'));
		if (!operation) return context.json({ error: 'unknown_operation', message: 'no such operation', operations }, 404);
		// The parser's own message quotes the body, which may hold a credential.
		const input = await context.req.json<unknown>().catch(() => undefined);
		if (input === undefined)
			return context.json({ error: 'bad_request', message: 'the request body is not JSON' }, 400);
		const reply = await perform(engine, operation, input, context.req.raw.signal, context.get('writeRecord'));
		// Past web streams too.
		context.env.outgoing.setHeader('content-type', 'application/json').end(reply);
		return RESPONSE_ALREADY_SENT;
	});

	app.notFound((context) => context.json({ error: 'not_found', message: 'no such route' }, 404));
	app.onError((error, context) => {
		if (error instanceof HttpFetchError) {
			const { status, body } = failureReply(error, engine.policy);
			return context.json(body, status);
		}
		// A client that hangs up in mid-upload is no fault of ours.
		if (!context.req.raw.signal.aborted) options.onFault(error);
		return context.json({ error: 'internal_error', message: 'the service failed; its log says why' }, 500);
	});
	return app;
}
