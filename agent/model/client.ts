import { LRUCache } from 'lru-cache';
import { Deadline, Interruption } from '../../utility/deadline.ts';
import type { Dial } from '../../utility/gate/net/dial.ts';
import { Scrubber } from '../../utility/gate/secrets/scrubber.ts';
import { oneLine, shorten } from '../../utility/text.ts';
import { messageOf } from '../../utility/values.ts';
import { connect, type Route } from './connection.ts';
import { fullContextIn, lessonIn, type Habits } from './habits.ts';
import { parseReply, type ParsedReply, type Reply } from './reply.ts';
import { afterFullContext, attemptOf, budgetOf, type Attempt, type Knowledge, type ModelRequest } from './request.ts';
import { ServerError } from './serverError.ts';
import { LIMIT_NAMES, type ModelSettings } from './settings.ts';
import { TOKENS_PER_BYTE } from './tokens.ts';
import { roomForResults } from './view.ts';

export interface Model {
	/** @throws {ModelError} */
	reply(request: ModelRequest): Promise<Reply>;
	/** The most bytes for each of that many tool results, if they are to fit after the request's messages. */
	room(request: ModelRequest, results: number): number;
	/** What it has learnt of the server so far. */
	readonly habits: Habits;
}

/** Its message names the server and the cause, and never holds a secret. */
export class ModelError extends Error {
	/** The HTTP status, where the server refused. */
	readonly status: number | undefined;

	/** The same without any of the server's text, which may repeat the conversation. For Harper's log. */
	readonly summary: string;

	constructor(message: string, status?: number, summary = 'the model failed') {
		super(message);
		this.summary = summary;
		this.status = status;
	}
}

const MAX_ATTEMPTS = 12;
const MAX_CAUSE_LENGTH = 500;
const REMEMBERED_CONVERSATIONS = 10_000;
/** A higher count is of something other than the text that was sent. */
const MAX_TOKENS_PER_BYTE = 2;

function causeOf(error: unknown): string {
	if (error instanceof Interruption) return `it ${error.message} (requestTimeoutMs)`;
	if (error instanceof SyntaxError) return 'its reply is not JSON';
	return messageOf(error);
}

function tooLong(limit: string, { bytes }: Attempt, { tokensPerByte }: Knowledge): Error {
	return new Error(
		`the prompt is too long for the model's context: with the tools and the earlier prompts it takes about ` +
			`${Math.ceil(bytes * tokensPerByte)} tokens, and the reply needs room too. Send a shorter prompt, start a new ` +
			`conversation, or use a larger context (${limit})`
	);
}

/** A client for one OpenAI-compatible server, which changes its requests until that server takes them. */
export function createModel(settings: ModelSettings & Route, dial?: Dial): Model {
	const { baseUrl, apiKey = '', secrets = [], parameters = {}, requestTimeoutMs } = settings;
	const send = connect(settings, dial);
	const scrubber = new Scrubber([apiKey, ...secrets]);
	const densities = new LRUCache<string, number>({ max: REMEMBERED_CONVERSATIONS });
	const givenLimit = LIMIT_NAMES.find((name) => name in parameters);
	let habits: Habits = {
		limitName: givenLimit ?? 'max_tokens',
		maxReplyTokens: givenLimit ? Number(parameters[givenLimit]) : Infinity,
		contextTokens: Infinity,
		refusedFields: [],
		singleTypes: false,
	};

	function knowledgeFor({ conversation = '' }: ModelRequest): Knowledge {
		return { ...habits, tokensPerByte: densities.get(conversation) ?? TOKENS_PER_BYTE };
	}

	/** Only what led to a reply is kept, so a refusal that was misread does no lasting harm. */
	function remember(request: ModelRequest, before: Habits, after: Knowledge, attempt: Attempt, reply: Reply): void {
		const { tokensPerByte, ...learnt } = after;
		const changes = Object.entries(learnt).filter(([key, value]) => value !== Reflect.get(before, key));
		habits = { ...habits, ...Object.fromEntries(changes) };
		const promptTokens = reply.usage?.promptTokens ?? 0;
		// The server has been given a larger context since.
		if (promptTokens > habits.contextTokens) habits.contextTokens = Infinity;
		// A lower count proves nothing: a server may leave out what it had cached, or what it cut off.
		const counted = Math.min(promptTokens / attempt.bytes, MAX_TOKENS_PER_BYTE);
		densities.set(request.conversation ?? '', Math.max(tokensPerByte, counted));
	}

	async function negotiate(request: ModelRequest, deadline: Deadline): Promise<ParsedReply> {
		const before = knowledgeFor(request);
		const namesTried = new Set([before.limitName]);
		let known = before;
		let lasting = true;
		for (let attempts = 1; ; attempts++) {
			const attempt = attemptOf(settings, request, known);
			// A server that refuses is the better judge. One that needs the setting would cut the prompt in silence.
			if (attempt.overflows && request.contextTokens && request.contextTokens <= known.contextTokens) {
				throw tooLong(`agent.contextTokens is ${request.contextTokens}`, attempt, known);
			}
			try {
				const reply = parseReply(await deadline.race((signal) => send(attempt.body, signal)));
				if (reply.error && fullContextIn(reply.error)) throw reply.error;
				if (lasting) remember(request, before, known, attempt, reply);
				return reply;
			} catch (error) {
				if (!(error instanceof ServerError) || attempts === MAX_ATTEMPTS) throw error;
				const full = fullContextIn(error);
				if (full?.contextTokens) habits = { ...habits, contextTokens: full.contextTokens };
				if (full && attempt.overflows) throw tooLong(`the server says: ${error.message}`, attempt, known);
				const lesson = full ? afterFullContext(full, attempt, known) : lessonIn(error, attempt, known);
				if (!lesson || (!full && lesson.limitName && namesTried.has(lesson.limitName))) throw error;
				// A server that shares its context among callers can be short of it for a moment.
				lasting &&= (error.status ?? 0) < 500 || full?.contextTokens !== undefined;
				known = { ...known, ...lesson };
				namesTried.add(known.limitName);
			}
		}
	}

	function failure(error: unknown): ModelError {
		const cause = oneLine(shorten(scrubber.scrub(causeOf(error)), MAX_CAUSE_LENGTH));
		const status = error instanceof ServerError ? error.status : undefined;
		const failed = `the model ${settings.model} at ${baseUrl.origin} failed`;
		return new ModelError(`${failed}: ${cause}`, status, status ? `${failed} with status ${status}` : failed);
	}

	return {
		get habits() {
			return habits;
		},
		room: (request, results) => roomForResults(request.messages, budgetOf(request, knowledgeFor(request)), results),
		async reply(request) {
			const deadline = new Deadline(requestTimeoutMs, request.signal);
			try {
				const { error, ...reply } = await negotiate(request, deadline);
				if (!error) return { ...reply, ...(reply.fault && { faultSummary: reply.fault }) };
				const { message, summary } = failure(error);
				return { ...reply, fault: message, faultSummary: summary };
			} catch (error) {
				throw failure(error);
			} finally {
				deadline.close();
			}
		},
	};
}
