import type { Variables } from '../../utility/config/variables.ts';

export interface AwsCredentials {
	region: string;
	accessKeyId: string;
	secretAccessKey: string;
	sessionToken?: string;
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
export function bedrockLogin(
	entry: string,
	region: string,
	variables: Variables
): { apiKey?: string; aws?: AwsCredentials } {
	const apiKey = variable(variables, 'AWS_BEARER_TOKEN_BEDROCK');
	if (apiKey) return { apiKey };
	const accessKeyId = variable(variables, 'AWS_ACCESS_KEY_ID');
	const secretAccessKey = variable(variables, 'AWS_SECRET_ACCESS_KEY');
	if (!accessKeyId || !secretAccessKey) {
		throw new Error(
			`${entry} has no credentials: set the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ` +
				"AWS_BEARER_TOKEN_BEDROCK, or its apiKey. AWS's profiles, and the role of an instance or a container, are not used"
		);
	}
	return { aws: { region, accessKeyId, secretAccessKey, sessionToken: variable(variables, 'AWS_SESSION_TOKEN') } };
}

/** https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_sigv.html */
export async function signedHeaders(
	credentials: AwsCredentials,
	url: string,
	headers: Record<string, string>,
	body: string
): Promise<Headers> {
	const { AwsV4Signer } = await import('aws4fetch');
	return (await new AwsV4Signer({ ...credentials, service: 'bedrock', method: 'POST', url, headers, body }).sign())
		.headers;
}
