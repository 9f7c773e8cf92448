import { isRecord } from '../../values.ts';
import { parseSource } from './parseSource.ts';
import type { JsonSource } from './types.ts';

export const MAX_SHAPE_CHARS = 600;
const MAX_DEPTH = 8;
const MAX_KEYS = 100;
const MAX_KEY_CHARS = 64;
/** An object with more keys than this, and an object under each, is a map of records. */
const MAP_KEYS = 20;

/** What all the values at one place have between them. */
interface Shape {
	scalars: Set<string>;
	list?: { least: number; most: number; items: Shape };
	keys?: Map<string, Shape>;
	moreKeys?: boolean;
	map?: { size: number; example: string; values: Shape };
}

const emptyShape = (): Shape => ({ scalars: new Set() });

function addObject(shape: Shape, object: Record<string, unknown>, depth: number): void {
	const keys = Object.keys(object);
	if (keys.length > MAP_KEYS && keys.every((key) => isRecord(object[key]))) {
		const example = keys.find((key) => key.length <= MAX_KEY_CHARS) ?? '';
		shape.map ??= { size: keys.length, example, values: emptyShape() };
		for (const key of keys) add(shape.map.values, object[key], depth + 1);
		return;
	}
	shape.keys ??= new Map();
	for (const key of keys) {
		if (!shape.keys.has(key) && shape.keys.size < MAX_KEYS && key.length <= MAX_KEY_CHARS)
			shape.keys.set(key, emptyShape());
		const member = shape.keys.get(key);
		if (member) add(member, object[key], depth + 1);
		else shape.moreKeys = true;
	}
}

function add(shape: Shape, value: unknown, depth: number): void {
	if (depth > MAX_DEPTH) return;
	if (Array.isArray(value)) {
		const list = (shape.list ??= { least: value.length, most: 0, items: emptyShape() });
		list.least = Math.min(list.least, value.length);
		list.most = Math.max(list.most, value.length);
		for (const item of value) add(list.items, item, depth + 1);
	} else if (isRecord(value)) addObject(shape, value, depth);
	else shape.scalars.add(value === null ? 'null' : typeof value === 'symbol' ? 'number' : typeof value);
}

/** As an expression would write it. */
function spelled(key: string): string {
	return /^[a-z_]\w*$/i.test(key) ? key : JSON.stringify(key);
}

/** `opened` says how many keys of each object are shown. */
function write(shape: Shape, opened: ReadonlyMap<Shape, number>): string {
	const { scalars, list, keys, moreKeys, map } = shape;
	const kinds = [...scalars];
	if (map) kinds.unshift(`{${map.size} keys like ${spelled(map.example)}: ${write(map.values, opened)}}`);
	if (keys) {
		const shown = [...keys].slice(0, opened.get(shape) ?? 0);
		const members = shown.map(([key, member]) => `${spelled(key)}:${write(member, opened)}`);
		kinds.unshift(`{${[...members, ...(moreKeys || shown.length < keys.size ? ['…'] : [])].join(',')}}`);
	}
	if (list) {
		const length = list.least === list.most ? list.most : `${list.least}-${list.most}`;
		kinds.unshift(list.most === 0 ? '[]' : `[${length} × ${write(list.items, opened)}]`);
	}
	return kinds.join('|') || '…';
}

function objectsIn(shape: Shape): Shape[] {
	const inner = [shape.list?.items, shape.map?.values].flatMap((part) => (part ? objectsIn(part) : []));
	return shape.keys ? [shape, ...inner] : inner;
}

/** Keys, types and list lengths, such as `{items:[250 × {id:number,tags:[0-3 × string]}]}`. Outer keys come first. */
export function shapeOf(data: unknown): string {
	const root = emptyShape();
	add(root, data, 0);
	const opened = new Map<Shape, number>();
	let text = write(root, opened);
	for (let level = objectsIn(root); level.length > 0;) {
		const next: Shape[] = [];
		const members = level.map((object) => [...object.keys!.values()]);
		// A key of each object in turn, so that a wide one does not hide its neighbours.
		for (let count = 1; count <= MAX_KEYS; count++) {
			for (const [index, object] of level.entries()) {
				const member = members[index]![count - 1];
				if (!member) continue;
				const longer = write(root, opened.set(object, count));
				if (longer.length > MAX_SHAPE_CHARS) return text.length > MAX_SHAPE_CHARS ? '…' : text;
				text = longer;
				next.push(...objectsIn(member));
			}
		}
		level = next;
	}
	return text.length > MAX_SHAPE_CHARS ? '…' : text;
}

/** Undefined when the source is not JSON. */
export function shapeOfSource(source: JsonSource): string | undefined {
	const { data } = parseSource(source, JSON.parse);
	return typeof data === 'object' && data !== null ? shapeOf(data) : undefined;
}
