/** As the page is read, with `top` above `bottom`. For a line of text, `bottom` is its baseline. */
export interface Box {
	left: number;
	right: number;
	top: number;
	bottom: number;
}

/** A line of a column, or a cell of a row: text without a wide gap in it. */
export interface Piece extends Box {
	text: string;
	/** Its place in the order of drawing. */
	order: number;
	/** It does not run along the page's lines, so only the order of drawing says where it belongs. */
	turned: boolean;
}

export function boxAround(boxes: readonly Box[]): Box {
	let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
	for (const box of boxes) {
		left = Math.min(left, box.left);
		right = Math.max(right, box.right);
		top = Math.min(top, box.top);
		bottom = Math.max(bottom, box.bottom);
	}
	return { left, right, top, bottom };
}

export function heightOf({ top, bottom }: Box): number {
	return bottom - top;
}

export function overlapAcross(a: Pick<Box, 'left' | 'right'>, b: Pick<Box, 'left' | 'right'>): boolean {
	return a.left < b.right && b.left < a.right;
}

export function overlapDown(a: Box, b: Box): boolean {
	return a.top < b.bottom && b.top < a.bottom;
}

export function level(a: Box, b: Box): boolean {
	return Math.abs(a.bottom - b.bottom) < 0.45 * Math.max(heightOf(a), heightOf(b));
}

/** Whether `line` comes next in a paragraph. */
export function follows(above: Box, line: Box): boolean {
	return line.bottom > above.top && line.top - above.bottom < 0.8 * Math.min(heightOf(above), heightOf(line));
}

/** Neighbours stay together for as long as `together` holds for the next item and the group so far. */
export function grouped<Item>(items: Iterable<Item>, together: (item: Item, group: Item[]) => boolean): Item[][] {
	const groups: Item[][] = [];
	for (const item of items) {
		const group = groups.at(-1);
		if (group && together(item, group)) group.push(item);
		else groups.push([item]);
	}
	return groups;
}
