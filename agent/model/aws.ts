import type { Variables } from '../../utility/config/variables.ts';
import { messageOf } from '../../utility/values.ts';
import { ClientError } from './errors.ts';

interface AwsKeys {
	accessKeyId: string;
	secretAccessKey: string;
	sessionToken?: string;
}

export interface AwsLogin {
	region: string;
	/** Without them, AWS's own chain of providers is asked. */
	keys?: AwsKeys;
}

function variable(variables: Variables, name: string): string | undefined {
	const value = variables[name]?.trim();
	if (value && !/^[!-~]+$/.test(value)) throw new Error(`the variable ${name} holds a character that it cannot have`);
	return value || undefined;
}

/** It becomes part of a host's name. `entry` is for messages. */
export function regionOf(entry: string, written: string | undefined, variables: Variables): string {
	const region = written ?? variable(variables, 'AWS_REGION') ?? variable(variables, 'AWS_DEFAULT_REGION') ?? '';
	if (/^[a-z]+(?:-[a-z]+)+-\d+$/i.test(region.trim())) return region.trim().toLowerCase();
	throw new Error(`${entry}.region, or else the variable AWS_REGION, must name a region such as us-east-1`);
}

export function bedrockUrl(region: string): string {
	return `https://bedrock-runtime.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
}

/** From variables alone. AWS's own clients go on to files, and then to a metadata service. */
export function bedrockLogin(entry: string, region: string, variables: Variables): { apiKey?: string; aws?: AwsLogin } {
	const apiKey = variable(variables, 'AWS_BEARER_TOKEN_BEDROCK');
	if (apiKey) return { apiKey };
	const accessKeyId = variable(variables, 'AWS_ACCESS_KEY_ID');
	const secretAccessKey = variable(variables, 'AWS_SECRET_ACCESS_KEY');
	if (!accessKeyId || !secretAccessKey) {
		throw new Error(
			`${entry} has no credentials: set the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ` +
				'AWS_BEARER_TOKEN_BEDROCK, or its apiKey. For a role or a profile, set awsCredentials: chain'
		);
	}
	return {
		aws: { region, keys: { accessKeyId, secretAccessKey, sessionToken: variable(variables, 'AWS_SESSION_TOKEN') } },
	};
}

/** https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_sigv.html */
export class AwsSigner {
	/** The latest keys, and those before them, which a request that is under way may still hold. */
	secrets: readonly string[] = [];
	readonly #login: AwsLogin;
	#chain: (() => Promise<AwsKeys>) | undefined;

	constructor(login: AwsLogin) {
		this.#login = login;
	}

	async headers(url: string, headers: Record<string, string>, body: string): Promise<Headers> {
		const { region, keys = await this.#fromChain() } = this.#login;
		const { accessKeyId, secretAccessKey, sessionToken } = keys;
		this.secrets = [...new Set([accessKeyId, secretAccessKey, sessionToken ?? '', ...this.secrets])].slice(0, 6);
		const { AwsV4Signer } = await import('aws4fetch');
		const request = { region, service: 'bedrock', method: 'POST', url, headers, body };
		return (await new AwsV4Signer({ ...request, accessKeyId, secretAccessKey, sessionToken }).sign()).headers;
	}

	/** The library renews keys before they expire. It reads `process.env` and makes its own requests, past our checks. */
	async #fromChain(): Promise<AwsKeys> {
		const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
		this.#chain ??= defaultProvider({ clientConfig: { region: this.#login.region } });
		return this.#chain().catch((error: unknown) => {
			throw new ClientError("AWS's chain gave no credentials", messageOf(error), 'model_misconfigured');
		});
	}
}
