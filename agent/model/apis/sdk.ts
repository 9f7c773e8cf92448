import { createRequire } from 'node:module';
import type { LanguageModelV3, SharedV3ProviderOptions as Options } from '@ai-sdk/provider';
import { messageOf, valueAt } from '../../../utility/values.ts';
import { errorWithin, ClientError, NoReply } from '../errors.ts';
import type { Api, JsonObject, ApiRequest } from './api.ts';
import { fromSdkContent, toSdkPrompt } from './sdkPrompt.ts';

/** What a library is given in place of the real ones. */
interface StandIns {
	baseURL: string;
	apiKey: string;
	fetch: (url: unknown, init?: RequestInit) => Promise<Response>;
}

/** A wire format that a provider of the AI SDK writes and reads. */
interface SdkFormat {
	/** The field of `echo` that holds its reasoning. */
	reasoningKey: string;
	/** What a reply is called, and the field that every reply has. */
	reply: { name: string; field: string };
	open(require: NodeJS.Require, standIns: StandIns, model: string): LanguageModelV3;
	options?: Options;
	cacheMark?: Options;
	/** Lays the entry's parameters into the library's body. What changes from turn to turn goes last. */
	finishBody(body: JsonObject, prompt: ApiRequest): JsonObject;
	/** For what the API allows and the library cannot take. */
	repairAnswer?(answer: unknown): void;
	finishOf(answer: unknown): unknown;
}

const require = createRequire(import.meta.url);

/** The libraries read variables as they load, for a default client. Nothing else runs meanwhile. */
function withoutVariables<Result>(work: () => Result): Result {
	const { env } = process;
	process.env = {};
	try {
		return work();
	} finally {
		process.env = env;
	}
}

/** The library only translates. Of the request that it makes, the body alone is used: not its URL or its headers. */
export function completeWith(format: SdkFormat): Api['complete'] {
	return async (prompt, post) => {
		let answer: unknown;
		let failure: unknown;
		const fetch: StandIns['fetch'] = async (_, init) => {
			try {
				answer = await post(format.finishBody(JSON.parse(init?.body as string), prompt));
				const error = errorWithin(answer);
				if (error || !valueAt(answer, [format.reply.field])) throw error ?? new NoReply(format.reply.name, answer);
			} catch (error) {
				throw (failure = error);
			}
			format.repairAnswer?.(answer);
			return Response.json(answer);
		};
		const standIns = { baseURL: 'https://model.invalid', apiKey: 'none', fetch };
		const model = withoutVariables(() => format.open(require, standIns, prompt.model));
		try {
			const { content } = await model.doGenerate({
				prompt: toSdkPrompt(prompt, format.reasoningKey, format.cacheMark),
				tools: prompt.tools.map(({ name, description, parameters }) => ({
					type: 'function',
					name,
					description,
					inputSchema: parameters,
				})),
				maxOutputTokens: prompt.replyTokens,
				providerOptions: format.options,
			});
			return { ...fromSdkContent(content, format.reasoningKey), finish: format.finishOf(answer) };
		} catch (error) {
			if (failure || answer === undefined) throw failure ?? error;
			// A validator's error is two causes down, and names the field.
			const path = valueAt(error, ['cause', 'cause', 'issues', 0, 'path']);
			throw new ClientError(
				'its reply was not understood',
				Array.isArray(path) ? `at ${path.join('.')}` : messageOf(error)
			);
		}
	};
}
