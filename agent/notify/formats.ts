import type { NotifyEvent, NotifyFormat } from '../../utility/config/options.ts';
import { shorten } from '../../utility/text.ts';

export interface Notice {
	type: NotifyEvent;
	timestamp: string;
	/** One line, with each name between backticks. It may end in a link to the console. */
	text: string;
	data: object;
}

const DISCORD_MAX_LENGTH = 2000;

/** A `TextBlock` would read a name as markdown, and a `TextRun` does not. */
function adaptiveCard(text: string): object {
	const url = / (https?:\/\/[^\s`]+)$/.exec(text)?.[1];
	return {
		type: 'AdaptiveCard',
		version: '1.2',
		body: [{ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] }],
		...(url && { actions: [{ type: 'Action.OpenUrl', title: 'Open', url }] }),
	};
}

/** The body that each kind of receiver takes. */
export const NOTICE_BODIES: Record<NotifyFormat, (notice: Notice) => object> = {
	// Slack shows `text`: https://docs.slack.dev/messaging/formatting-message-text#escaping
	standard: (notice) => ({
		...notice,
		text: notice.text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
	}),
	// https://learn.microsoft.com/connectors/teams/#microsoft-teams-webhook
	teams: (notice) => ({
		...notice,
		type: 'message',
		attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content: adaptiveCard(notice.text) }],
	}),
	// https://docs.discord.com/developers/resources/webhook#execute-webhook
	discord: ({ text }) => ({ content: shorten(text, DISCORD_MAX_LENGTH), allowed_mentions: { parse: [] } }),
};

/** The default for `notify.format`. Discord takes Slack's body at an address that ends in `/slack`. */
export function defaultFormat({ hostname, pathname }: URL): NotifyFormat {
	if (/(?:^|\.)discord(?:app)?\.com$/.test(hostname) && !pathname.endsWith('/slack')) return 'discord';
	return hostname.endsWith('.api.powerplatform.com') ? 'teams' : 'standard';
}
