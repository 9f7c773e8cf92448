import { END, type Element, type Part } from './elements.ts';

export interface Visitor {
	start(element: Element, index: number): void;
	end(element: Element): void;
	text(text: string): void;
}

export function walk(parts: readonly Part[], visitor: Visitor): void {
	const open: Element[] = [];
	for (let index = 0; index < parts.length; index++) {
		const part = parts[index];
		if (typeof part === 'string') visitor.text(part);
		else if (part === END) visitor.end(open.pop() as Element);
		else if (part) {
			open.push(part);
			visitor.start(part, index);
		}
	}
}
