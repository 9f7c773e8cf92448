import type { Basis, RefusalReason } from '../../../../utility/gate/policy/verdict.ts';

export const BASES: Record<Basis, string> = {
	clean: 'Nothing confidential had been read',
	send_to: 'The host may receive anything',
	typed_url: 'A prompt holds the URL',
	stored_url: 'A row holds the URL',
	trusted_host: 'An approver trusted the host',
	approval: 'An approver lifted the guard',
	operator: 'An operator sent it',
};

/** Why a request is refused, or waits. */
export const REASONS: Record<RefusalReason, string> & Record<string, string> = {
	disabled: 'Fetching is turned off',
	metadata: 'It is a cloud’s metadata service',
	link_local: 'The address is link-local',
	unspecified: 'The address is unspecified',
	invalid: 'The name leads to no valid address',
	operations_port: 'It is the port of Harper’s own API',
	authorize_local: 'Harper would take it for a super user’s',
	proxy_address: 'It is the proxy itself',
	unsafe_port: 'The port is another protocol’s',
	denied: 'The host is on the deny-list',
	method: 'The method is not permitted',
	not_allowed: 'The host is not on the allow-list',
	no_matching_rule: 'No rule for the host admits it',
	private_address: 'The address is private',
	insecure_credential: 'A credential would go over plain HTTP',
	range: 'A signed-in host takes no Range header',
	session_budget: 'The conversation has used up its calls',
	host_budget: 'The host has had its calls for the minute',
	confidential_data: 'It could carry confidential data out',
	untrusted_input: 'Something that was read may have ordered it',
	approval_required: 'The policy asks a person first',
	denied_by_operator: 'An approver denied it',
	approval_expired: 'Nobody approved it in time',
	cancelled_by_operator: 'Its run was cancelled',
	interrupted: 'Its run was interrupted',
	validation_error: 'The call is malformed',
};

/** Why a request that the policy admits fails. */
export const ERRORS: Record<string, string> = {
	url_unresolvable: 'The name was not found',
	fetch_timeout: 'It timed out',
	fetch_failed: 'The request failed',
	too_many_redirects: 'There were too many redirects',
	unsupported_content_type: 'The response could not be read',
	unfinished: 'It is under way, or was cut off',
};

const WORDS = new Map(Object.entries({ ...REASONS, ...ERRORS }));

/** Another node of the cluster may run a later release, with codes that have no words here. */
export function wordsFor(code: string | undefined): string | undefined {
	return code === undefined ? undefined : WORDS.get(code);
}
