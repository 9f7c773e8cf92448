import { decodeBuffer } from 'encoding-sniffer';
import { isHtml, type MediaType } from './mediaType.ts';

const MARKUP_PRESCAN_BYTES = 4096;
const BYTE_ORDER_MARK_BYTES = 3;

/** Only markup can declare its own charset: a `<meta>` inside a JSON string is just text. */
export function decodeText(bytes: Buffer, { essence, charset }: MediaType): string {
	const markup = isHtml(essence) || essence?.endsWith('xml');
	return decodeBuffer(bytes, {
		transportLayerEncodingLabel: charset,
		defaultEncoding: 'utf-8',
		maxBytes: markup ? MARKUP_PRESCAN_BYTES : BYTE_ORDER_MARK_BYTES,
	});
}
