import { Deadline, Interruption } from '../../utility/deadline.ts';
import type { Dial } from '../../utility/gate/net/dial.ts';
import { Scrubber } from '../../utility/gate/secrets/scrubber.ts';
import { oneLine, shorten } from '../../utility/text.ts';
import { codeOf, messageOf, valueAt } from '../../utility/values.ts';
import { isCounted } from '../usage/totals.ts';
import type { TokenCounts, Post, ApiRequest } from './apis/api.ts';
import { APIS } from './apis/index.ts';
import { classify } from './classify.ts';
import type { Compaction } from './compactor.ts';
import { connect, type Route } from './connection.ts';
import { ClientError, NoReply, ServerError } from './errors.ts';
import { ModelError } from './modelError.ts';
import { adjustmentFor, forTokenRate, fullContextIn, LIMIT_NAMES, type Quirks } from './quirks.ts';
import { withRecovery } from './recovery.ts';
import { checkedReply, type Reply } from './reply.ts';
import {
	afterFullContext,
	attemptOf,
	compactorOf,
	compactionOf,
	type Attempt,
	type Assumptions,
	type ModelRequest,
} from './request.ts';
import { withRetries, type RetryOptions } from './retry.ts';
import type { ModelSettings } from './settings.ts';
import { bytesOfTurn, TOKENS_PER_BYTE } from './tokens.ts';
import { withTypes } from './toolSchema.ts';
import { usageOf, withCost } from './usage.ts';

export interface Model {
	/**
	 * A reply that cannot be used has a `fault`, and still says what it cost.
	 *
	 * @throws {ModelError} When there was no reply.
	 */
	reply(request: ModelRequest): Promise<Reply>;
	/** The most bytes for each of that many tool results, if they are to fit after the request's messages. */
	room(request: ModelRequest, results: number): number;
	/** What it has learnt of the server so far. */
	readonly quirks: Quirks;
	/** Whether its entry and each fallback have `pricing`, so that every reply has `usage.costUsd`. */
	readonly priced: boolean;
}

const MAX_ATTEMPTS = 12;
const MAX_CAUSE_LENGTH = 500;

function tooLong({ bytes, tokensPerByte }: Attempt, limit: number | ServerError): ClientError {
	const words =
		`the prompt is too long for the model's context: with the tools and the earlier prompts it takes about ` +
		`${Math.ceil(bytes * tokensPerByte.assumed)} tokens, and the reply needs room too. Send a shorter prompt, start a ` +
		'new conversation, or use a larger context';
	if (limit instanceof ServerError)
		return new ClientError(words, `the server says: ${limit.message}`, 'model_context_full');
	return new ClientError(`${words} (agent.contextTokens is ${limit})`, undefined, 'model_context_full');
}

/** For a server that gives no counts, or zeros. Without them, a cap on cost would never be reached. */
function estimatedUsage({ bytes, tokensPerByte }: Attempt, reply: Reply): NonNullable<Reply['usage']> {
	return {
		promptTokens: Math.ceil(bytes * tokensPerByte.assumed),
		completionTokens: Math.ceil(bytesOfTurn({ role: 'assistant', ...reply }) * TOKENS_PER_BYTE),
		estimated: true,
	};
}

/** A client for one entry's server, which changes its requests until that server takes them. */
export function createModel(settings: ModelSettings & Route, dial?: Dial): Model {
	const { model, baseUrl, apiKey = '', secrets = [], parameters = {}, requestTimeoutMs, pricing } = settings;
	const api = APIS[settings.api ?? 'chat'];
	const connection = connect(settings, api, dial);
	const numberAt = (...paths: (readonly string[])[]): number =>
		paths.map((path) => Number(valueAt(parameters, path))).find((value) => value > 0) ?? Infinity;
	let quirks: Quirks = {
		limitName: LIMIT_NAMES.find((name) => name in parameters) ?? 'max_tokens',
		maxReplyTokens: numberAt(...api.limitPaths),
		contextTokens: settings.api === 'ollama' ? numberAt(['options', 'num_ctx']) : Infinity,
		refusedFields: [],
		workarounds: [],
	};

	function failure(error: unknown): ModelError {
		const failed = `the model ${model} at ${baseUrl.origin} failed`;
		const cause = error instanceof Interruption ? new ClientError(`it ${error.message} (requestTimeoutMs)`) : error;
		const status =
			cause instanceof ServerError ? cause.status : cause instanceof ClientError ? cause.refusal?.status : undefined;
		const ownWords = cause instanceof ClientError ? cause.ownWords : codeOf(cause);
		const summary = [status ? `${failed} with status ${status}` : failed, ownWords].filter(Boolean).join(': ');
		const scrubber = new Scrubber([apiKey, ...secrets, ...connection.secrets()]);
		const said = oneLine(shorten(scrubber.scrub(messageOf(cause)), MAX_CAUSE_LENGTH));
		return new ModelError(classify(error), `${failed}: ${said}`, { status, summary });
	}

	/** One request. Whatever a model has worked on comes back as a reply, so that its tokens count. */
	async function ask(prompt: ApiRequest, signal: AbortSignal): Promise<[Reply, TokenCounts]> {
		let answer: unknown;
		let content = '';
		try {
			const post: Post = async (body) => (answer = await connection.send(body, prompt.stream, signal));
			const completion = await api.complete(prompt, post);
			content = completion.content;
			return [checkedReply(completion), api.counts(answer)];
		} catch (error) {
			const counts = api.counts(answer);
			const unusable = answer !== undefined && error instanceof ClientError && !(error instanceof NoReply);
			if (!(usageOf(counts) || content || unusable) || (error instanceof ServerError && fullContextIn(error)))
				throw error;
			const { message, summary, code } = failure(error);
			return [{ content, fault: message, faultSummary: summary, faultCode: code }, counts];
		}
	}

	/** Only what led to a reply is kept, so a refusal that was misread does no lasting harm. */
	function remember(before: Quirks, after: Assumptions, promptTokens = 0): void {
		const changes = Object.entries(after).filter(([key, value]) => key in before && value !== Reflect.get(before, key));
		if (!after.passing) quirks = { ...quirks, ...Object.fromEntries(changes) };
		// The server has been given a larger context since.
		if (promptTokens > quirks.contextTokens) quirks = { ...quirks, contextTokens: Infinity };
	}

	async function negotiate(request: ModelRequest, retry: RetryOptions, compaction: Compaction): Promise<Reply> {
		const { system, contextTokens } = request;
		const before = quirks;
		const namesTried = new Set([before.limitName]);
		let known: Assumptions = { ...before, ...compaction };
		for (let attempts = 1; ; attempts++) {
			const attempt = attemptOf(request, known);
			const { turns, replyTokens, overflows } = attempt;
			// A server that refuses is the better judge. One that needs the setting would cut the prompt in silence.
			if (overflows && contextTokens && contextTokens <= known.contextTokens) throw tooLong(attempt, contextTokens);
			const tools = request.tools.map((tool) => withTypes(tool, known.workarounds.includes('singleTypes')));
			const stream = settings.stream !== false && !known.workarounds.includes('noStream');
			const prompt = { model, system, turns, tools, replyTokens, contextTokens, parameters, stream, quirks: known };
			const isCurable = (error: ServerError): boolean => forTokenRate(error, replyTokens) !== undefined;
			try {
				const [reply, counts] = await withRetries(() => ask(prompt, retry.signal), { ...retry, isCurable });
				const counted = usageOf(counts);
				remember(before, known, counted?.promptTokens);
				const usage = pricing
					? withCost(isCounted(counted) ? counted : estimatedUsage(attempt, reply), counts, pricing)
					: counted;
				return { ...reply, usage, ...compactionOf(attempt, known, counted?.promptTokens) };
			} catch (error) {
				if (!(error instanceof ServerError) || attempts === MAX_ATTEMPTS) throw error;
				const full = fullContextIn(error);
				if (full?.contextTokens) quirks = { ...quirks, contextTokens: full.contextTokens };
				if (full && overflows) throw tooLong(attempt, error);
				const change = full ? afterFullContext(full, attempt, known) : adjustmentFor(error, attempt, known);
				if (!change || (change.limitName && namesTried.has(change.limitName))) throw error;
				// A server that shares its context among callers can be short of it for a moment.
				if ((error.status ?? 0) >= 500 && !full?.contextTokens) change.passing = true;
				known = { ...known, ...change };
				namesTried.add(known.limitName);
			}
		}
	}

	return {
		get quirks() {
			return quirks;
		},
		priced: pricing !== undefined,
		room: (request, results) => compactorOf(request, quirks).room(results),
		async reply(request) {
			const deadline = new Deadline(requestTimeoutMs, request.signal);
			const endsAt = performance.now() + requestTimeoutMs;
			try {
				return await deadline.race((signal) =>
					withRecovery(
						(compaction) => negotiate(request, { ...request, signal, endsAt }, compaction),
						() => compactorOf(request, quirks).next({}).dropUnanswered()
					)
				);
			} catch (error) {
				throw failure(error);
			} finally {
				deadline.close();
			}
		},
	};
}
