import { AGENT_OPERATIONS, SET_CONFIGURATION } from '../../utility/hdbTerms.ts';
import { messageOf, valueAt } from '../../utility/values.ts';
import { isAgentKey } from '../config/agentKeys.ts';
import { localPorts, operationsNetwork, operationsPorts } from '../config/operationsApi.ts';
import { consoleServer } from '../console/serve.ts';
import type { OperationBody } from '../host.ts';
import { MAX_TEXT_LENGTH } from '../operations/fields.ts';
import { answerWithStatus, askMainThread, BLOCK_AT_RISK, isStop, WORKER_STARTS, type Answer } from './channel.ts';
import { blockAtRisk, DEPLOYS, overwritesPlugin } from './components.ts';
import { isSuperUser, type HarperRequest, type HarperServer, type HttpLayer } from './harperApi.ts';
import { peekBody } from './peekBody.ts';
import { decode, encode, needsPreflight, typeNamedIn } from './wireFormat.ts';

const MAX_BODY_BYTES = 8 * 1024 * 1024;
/** A larger body of a signed-in user is looked at too, so that it can be refused for what it is. */
const MAX_INSPECTED_BYTES = 256 * 1024 * 1024;
const INSPECTED_OPERATIONS = [...AGENT_OPERATIONS, SET_CONFIGURATION, ...DEPLOYS];

const TOO_LARGE = `a request to the agent has at most ${MAX_BODY_BYTES} bytes (8 MiB), and a prompt at most ${MAX_TEXT_LENGTH} characters`;
const OVERWRITES_PLUGIN =
	"a payload for the project agent would overwrite the agent's plugin, so it was not deployed. To upgrade, use set_configuration with agent_package";

interface Call {
	request: HarperRequest;
	body: OperationBody;
	size: number;
}

function refusal(status: number, error: string): Answer {
	return { status, body: { error } };
}

/** What cannot be read here is left for Harper to refuse in its own words. */
async function callOf(server: HarperServer, request: HarperRequest): Promise<Call | undefined> {
	const { method, nodeRequest, user } = request;
	const type = method === 'POST' && typeNamedIn(nodeRequest.headers['content-type']);
	const bytes = type && (await peekBody(nodeRequest, user ? MAX_INSPECTED_BYTES : MAX_BODY_BYTES));
	if (!type || !bytes) return undefined;
	// A bulk load is not parsed twice.
	if (bytes.length > MAX_BODY_BYTES && !INSPECTED_OPERATIONS.some((name) => bytes.includes(name))) return undefined;
	const body = decode(server, type, bytes);
	return body && { request, body, size: bytes.length };
}

/** The caller is the one that Harper authenticated, whatever the body says. */
function forward({ user }: HarperRequest, body: OperationBody): Promise<Answer | undefined> {
	const role = { role: user?.role?.role, permission: { super_user: isSuperUser(user) } };
	return askMainThread({ ...body, hdb_user: { username: user?.username, role } }).catch((error) =>
		refusal(400, `the request cannot be read: ${messageOf(error)}`)
	);
}

/** Undefined leaves the request to Harper. */
async function answerTo({ request, body, size }: Call): Promise<Answer | undefined> {
	const { user, nodeRequest } = request;
	const configures = body.operation === SET_CONFIGURATION;
	const isOurs =
		AGENT_OPERATIONS.some((name) => name === body.operation) || (configures && Object.keys(body).some(isAgentKey));
	// Under authorizeLocal, what a browser on this machine sends has a super user.
	if ((isOurs || configures) && !needsPreflight(nodeRequest.headers['content-type'])) {
		return refusal(415, 'Content-Type must be application/json, application/cbor or application/x-msgpack');
	}
	if (isOurs) {
		if (!user) return refusal(401, 'Must login');
		if (size > MAX_BODY_BYTES) return refusal(413, TOO_LARGE);
		const pending = isStop(body) ? ', and will stop as soon as it does' : '';
		return (await forward(request, body)) ?? refusal(503, `the agent does not answer${pending}; see Harper's log`);
	}
	if (!isSuperUser(user)) return undefined;
	if (overwritesPlugin(body)) return refusal(409, OVERWRITES_PLUGIN);
	const key = blockAtRisk(body);
	if (key) {
		const answer = await forward(request, { operation: BLOCK_AT_RISK, key, by: body.operation });
		return answer?.status === 409 ? answer : undefined;
	}
	// Harper's own writes to the config file join the same queue, or one write could undo another.
	const writesFile = configures && !body.replicated && nodeRequest.url === '/' && size <= MAX_BODY_BYTES;
	return writesFile ? forward(request, body) : undefined;
}

/** Harper 4 has no way to add an operation, so each worker looks at the requests before Harper's handler does. */
export function installBridge(server: HarperServer): void {
	// A restart of the workers alone can move the API to a port that the boot did not know.
	const announce = (): Promise<Answer | undefined> =>
		askMainThread({
			operation: WORKER_STARTS,
			ports: operationsPorts(server.config),
			localPorts: localPorts(server.config, process.env),
		});
	let announced = announce();
	answerWithStatus(async () =>
		JSON.parse(JSON.stringify(await server.operation({ operation: 'get_status' }, {}, false)))
	);
	const serveConsole = consoleServer(async () => {
		const answer = (await announced) ?? (await (announced = announce()));
		return valueAt(answer, ['body', 'console']) === true;
	});
	const layer: HttpLayer = async (request, next) => {
		const file = await serveConsole(request.method, request.nodeRequest.url);
		if (file) return file;
		const call = await callOf(server, request);
		const answer = call && (await answerTo(call));
		return answer ? encode(server, request.nodeRequest.headers.accept, answer) : next(request);
	};
	for (const key of ['port', 'securePort', 'domainSocket'] as const) {
		const setting = operationsNetwork(server.config, key);
		if (setting) server.http(layer, key === 'securePort' ? { securePort: setting } : { port: setting });
	}
}
