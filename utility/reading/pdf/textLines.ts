/** Text that a page draws in one go, as pdf.js reports it. */
export interface Run {
	str: string;
	dir: string;
	transform: number[];
	width: number;
	hasEOL: boolean;
}

/** As the page is shown, with `top` above `bottom`. */
export interface Box {
	left: number;
	right: number;
	top: number;
	bottom: number;
}

/** Text without a wide gap in it: a line of a column, or a cell of a row. */
export interface Piece extends Box {
	text: string;
	/** False for text that runs right to left or is turned, whose order is left as the file has it. */
	plain: boolean;
}

export type Line = Piece[];

/** In heights of the text. A stretched space in justified text stays below it. */
const WIDE_GAP = 1.2;

export function boxAround(boxes: readonly Box[]): Box {
	return boxes.reduce((all, box) => ({
		left: Math.min(all.left, box.left),
		right: Math.max(all.right, box.right),
		top: Math.min(all.top, box.top),
		bottom: Math.max(all.bottom, box.bottom),
	}));
}

export function heightOf({ top, bottom }: Box): number {
	return bottom - top;
}

function pieceOf({ str, dir, transform, width }: Run, view: readonly number[]): Piece {
	const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
	const [va = 1, vb = 0, vc = 0, vd = 1, vx = 0, vy = 0] = view;
	const left = va * x + vc * y + vx;
	const bottom = vb * x + vd * y + vy;
	const upright = va * a + vc * b > 4 * Math.abs(vb * a + vd * b);
	const right = left + (upright ? width : 0);
	return { text: str, left, right, top: bottom - Math.hypot(c, d), bottom, plain: upright && dir === 'ltr' };
}

/** Groups runs into lines, in the order in which they are drawn. `view` turns the page the way that it is shown. */
export function linesOf(runs: readonly Run[], view: readonly number[]): Line[] {
	const lines: Line[] = [];
	let last: Piece | undefined;
	let space = '';
	for (const run of runs) {
		if (run.str.trim() === '') {
			space = ' ';
		} else {
			const piece = pieceOf(run, view);
			const height = Math.max(heightOf(piece), last ? heightOf(last) : 0);
			const level = last && Math.abs(piece.bottom - last.bottom) < height;
			if (!last || (!level && piece.plain)) lines.push([(last = piece)]);
			else if (piece.plain && last.plain && (piece.left - last.right > WIDE_GAP * height || piece.right < last.left))
				lines.at(-1)?.push((last = piece));
			else
				Object.assign(last, boxAround([last, piece]), {
					text: last.text + space + piece.text,
					plain: last.plain && piece.plain,
				});
			space = '';
		}
		if (run.hasEOL) last = undefined;
	}
	for (const line of lines) if (line.every(({ plain }) => plain)) line.sort((a, b) => a.left - b.left);
	return lines;
}
