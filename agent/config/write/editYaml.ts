import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, parse, type Document, type Node } from 'yaml';
import { isRecord } from '../../../utility/values.ts';
import type { ConfigFile } from '../configFile.ts';

/** Keeps every node whose value stays, and with it its comments and quoting. */
function updated(document: Document, node: unknown, value: unknown): Node {
	if (!isNode(node)) return document.createNode(value);
	if (isDeepStrictEqual(node.toJS(document), value)) return node;
	if (isMap(node) && isRecord(value)) {
		node.items = node.items.filter(({ key }) => isScalar(key) && Object.hasOwn(value, String(key.value)));
		for (const [key, part] of Object.entries(value)) node.set(key, updated(document, node.get(key, true), part));
		return node;
	}
	if (isSeq(node) && Array.isArray(value)) {
		const spare = new Map(node.items.filter(isNode).map((item) => [JSON.stringify(item.toJS(document)), item]));
		node.items = value.map((entry) => {
			const kept = spare.get(JSON.stringify(entry));
			spare.delete(JSON.stringify(entry));
			return kept ?? document.createNode(entry);
		});
		return node;
	}
	const { comment, commentBefore, spaceBefore } = node;
	return Object.assign(document.createNode(value), { comment, commentBefore, spaceBefore });
}

/** The file's text with another `agent` block, and with its comments, line endings and byte-order mark. */
export function withAgentBlock(file: ConfigFile, block: Record<string, unknown>): string {
	const document = file.document.clone();
	document.set('agent', updated(document, document.get('agent', true), block));
	const text = document.toString({ lineWidth: 0 });
	if (!isDeepStrictEqual(parse(text, { logLevel: 'error' }), { ...file.root, agent: block })) {
		throw new Error('the change would alter other settings too, through a YAML anchor');
	}
	const mark = file.text.startsWith('\ufeff') ? '\ufeff' : '';
	return mark + (file.text.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
