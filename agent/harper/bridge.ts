import { AGENT_OPERATIONS, SET_CONFIGURATION } from '../../utility/hdbTerms.ts';
import { isRecord, messageOf } from '../../utility/values.ts';
import { isAgentKey } from '../config/agentKeys.ts';
import { operationsNetwork, operationsPorts } from '../config/operationsApi.ts';
import type { OperationBody } from '../host.ts';
import { askMainThread, BLOCK_AT_RISK, isStop, WORKER_STARTS, type Answer } from './channel.ts';
import { blockAtRisk } from './components.ts';
import { isSuperUser, type HarperRequest, type HarperServer, type HttpLayer } from './harperApi.ts';
import { peekBody } from './peekBody.ts';

const MAX_BODY_BYTES = 8 * 1024 * 1024;
const JSON_TYPE = 'application/json';
const BODY_TYPES = [JSON_TYPE, 'application/cbor', 'application/x-msgpack'];

function refusal(status: number, error: string): Answer {
	return { status, body: { error } };
}

function typeNamedIn(header = ''): string | undefined {
	return BODY_TYPES.find((type) => header.toLowerCase().includes(type));
}

/** What cannot be read here is left for Harper to refuse in its own words. */
async function operationOf(
	server: HarperServer,
	{ method, nodeRequest }: HarperRequest
): Promise<OperationBody | undefined> {
	const type = method === 'POST' && typeNamedIn(nodeRequest.headers['content-type']);
	const bytes = type && (await peekBody(nodeRequest, MAX_BODY_BYTES));
	if (!type || !bytes) return undefined;
	try {
		// TextDecoder drops a byte-order mark, as Harper's handler does.
		const body: unknown =
			type === JSON_TYPE
				? JSON.parse(new TextDecoder().decode(bytes))
				: server.contentTypes.get(type)?.deserialize(bytes);
		return isRecord(body) ? body : undefined;
	} catch {
		return undefined;
	}
}

/** The caller is the one that Harper authenticated, whatever the body says. */
function forward({ user }: HarperRequest, body: OperationBody): Promise<Answer | undefined> {
	const role = { role: user?.role?.role, permission: { super_user: isSuperUser(user) } };
	return askMainThread({ ...body, hdb_user: { username: user?.username, role } }).catch((error) =>
		refusal(400, `the request cannot be read: ${messageOf(error)}`)
	);
}

/** Undefined leaves the request to Harper. */
async function answerTo(request: HarperRequest, body: OperationBody): Promise<Answer | undefined> {
	const configures = body.operation === SET_CONFIGURATION;
	if (AGENT_OPERATIONS.some((name) => name === body.operation) || (configures && Object.keys(body).some(isAgentKey))) {
		if (!request.user) return refusal(401, 'Must login');
		const pending = isStop(body) ? ', and will stop as soon as it does' : '';
		return (await forward(request, body)) ?? refusal(503, `the agent does not answer${pending}; see Harper's log`);
	}
	const key = isSuperUser(request.user) && blockAtRisk(body);
	if (key) {
		const answer = await forward(request, { operation: BLOCK_AT_RISK, key, by: body.operation });
		return answer?.status === 409 ? answer : undefined;
	}
	// Harper's own writes to the config file join the same queue, or one write could undo another.
	const writesFile = configures && !body.replicated && request.nodeRequest.url === '/' && isSuperUser(request.user);
	return writesFile ? forward(request, body) : undefined;
}

/** Harper 4 has no way to add an operation, so each worker looks at the requests before Harper's handler does. */
export function installBridge(server: HarperServer): void {
	const layer: HttpLayer = async (request, next) => {
		const body = await operationOf(server, request);
		const answer = body && (await answerTo(request, body));
		if (!answer) return next(request);
		const type = typeNamedIn(request.nodeRequest.headers.accept) ?? JSON_TYPE;
		const headers = new Headers({ 'content-type': type });
		return { status: answer.status, headers, body: server.contentTypes.get(type)?.serialize(answer.body) };
	};
	for (const key of ['port', 'securePort', 'domainSocket'] as const) {
		const setting = operationsNetwork(server.config, key);
		if (setting) server.http(layer, key === 'securePort' ? { securePort: setting } : { port: setting });
	}
	// A restart of the workers alone can move the API to a port that the boot did not know.
	void askMainThread({ operation: WORKER_STARTS, ports: operationsPorts(server.config) });
}
