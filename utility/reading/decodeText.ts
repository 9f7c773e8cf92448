import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { isHtml, type MediaType } from './mediaType.ts';

/** How far a declaration is looked for. A late one matters only where the default, UTF-8, would fail. */
const PRESCAN_BYTES = { byteOrderMark: 3, markup: 4096, notUtf8: 512 * 1024 };

/** Only markup can declare its own charset: a `<meta>` inside a JSON string is just text. */
export function decodeText(bytes: Buffer, { essence, charset }: MediaType): string {
	const markup = isHtml(essence) || essence?.endsWith('xml');
	return decodeBuffer(bytes, {
		transportLayerEncodingLabel: charset,
		defaultEncoding: 'utf-8',
		maxBytes: PRESCAN_BYTES[!markup ? 'byteOrderMark' : charset || isUtf8(bytes) ? 'markup' : 'notUtf8'],
	});
}

/** Whether decoding lost characters of `text`. Its `bytes` tell that from a U+FFFD that the author wrote. */
export function didNotDecode(text: string, bytes: Uint8Array): boolean {
	return text.includes('\ufffd') && !isUtf8(bytes);
}
