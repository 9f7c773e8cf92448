import { heightOf, type Box, type Piece } from './geometry.ts';

/** Text that a page draws in one go, as pdf.js reports it. */
export interface TextItem {
	str: string;
	dir: string;
	transform: number[];
	width: number;
}

export interface Run extends Piece {
	/** The file has a space before it. */
	spaced: boolean;
}

/** From the file's coordinates to those of the page as it is read. */
export type View = (x: number, y: number) => [x: number, y: number];

const QUARTER_TURNS: View[] = [(x, y) => [x, -y], (x, y) => [y, x], (x, y) => [-x, y], (x, y) => [-y, -x]];
/** In heights of the text: how far a second impression, for bold or a shadow, lies from the first. */
const OVERPRINT = 0.2;
/** The forms that letters take within a word, which nobody would search for. */
const ARABIC_SHAPES = /[\ufb50-\ufdff\ufe70-\ufefc]+/g;

function isUpright({ transform: [a = 1, b = 0], dir }: TextItem, view: View): boolean {
	const [across, down] = view(a, b);
	return dir !== 'ttb' && across > 4 * Math.abs(down);
}

/** The page is turned so that most of its text is upright. */
export function viewOf(items: readonly TextItem[]): View {
	const upright = QUARTER_TURNS.map((view) =>
		items.reduce((sum, item) => sum + (isUpright(item, view) ? item.str.length : 0), 0)
	);
	return QUARTER_TURNS[upright.indexOf(Math.max(...upright))]!;
}

export function boxOf([x1 = 0, y1 = 0, x2 = 0, y2 = 0]: ArrayLike<number> & Iterable<number>, view: View): Box {
	const [[a, b], [c, d]] = [view(x1, y1), view(x2, y2)];
	return { left: Math.min(a, c), right: Math.max(a, c), top: Math.min(b, d), bottom: Math.max(b, d) };
}

function withoutOverprint(runs: readonly Run[]): Run[] {
	const seen = new Map<string, Run[]>();
	return runs.filter((run) => {
		const reach = OVERPRINT * heightOf(run);
		const across = run.turned ? reach : Math.min(reach, (run.right - run.left) / 2);
		const [column, row] = [Math.round(run.left / 20), Math.round(run.bottom / 20)];
		const keyAt = (x: number, y: number): string => `${column + x} ${row + y} ${run.text}`;
		const covers = (first: Run): boolean =>
			Math.abs(first.left - run.left) < across && Math.abs(first.bottom - run.bottom) < reach;
		if ([-1, 0, 1].some((x) => [-1, 0, 1].some((y) => seen.get(keyAt(x, y))?.some(covers)))) return false;
		seen.set(keyAt(0, 0), [...(seen.get(keyAt(0, 0)) ?? []).slice(-50), run]);
		return true;
	});
}

/**
 * Where each letter or word is drawn again at once, pdf.js reports the second impression together with the next one's
 * first: "To", "ot", "ta". So a run that starts on the end of the one before loses the text that they share.
 */
function trimRepeat(run: Run, before: Run): void {
	const height = heightOf(run);
	const overlap = before.right - run.left;
	if (run.turned || overlap < 0.1 * height || run.left < before.left - OVERPRINT * height) return;
	if (Math.abs(run.bottom - before.bottom) > OVERPRINT * height) return;
	const longest = Math.min(before.text.length, run.text.length, Math.floor(overlap / (0.15 * height)), 200);
	for (let length = longest; length > 0 && overlap < 1.2 * height * length; length--) {
		if (!before.text.endsWith(run.text.slice(0, length))) continue;
		run.text = run.text.slice(length);
		run.left = Math.min(run.right, before.right);
		return;
	}
}

export function runsOf(items: readonly TextItem[], view: View): Run[] {
	const runs: Run[] = [];
	let spaced = false;
	for (const item of items) {
		const text = item.str.replace(/\p{Cc}/gu, ' ').replace(ARABIC_SHAPES, (shapes) => shapes.normalize('NFKC'));
		if (text.trim() === '') {
			spaced = true;
			continue;
		}
		const [, , c = 0, d = 1, x = 0, y = 0] = item.transform;
		const [left, bottom] = view(x, y);
		const turned = !isUpright(item, view);
		const right = left + (turned ? 0 : item.width);
		runs.push({ text, left, right, top: bottom - Math.hypot(c, d), bottom, turned, spaced, order: 0 });
		spaced = false;
	}
	const once = withoutOverprint(runs);
	for (let index = once.length - 1; index > 0; index--) trimRepeat(once[index]!, once[index - 1]!);
	return once.filter(({ text }) => text.trim() !== '').map((run, order) => Object.assign(run, { order }));
}
