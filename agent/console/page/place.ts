import { recentViews } from './screen.ts';

const REMEMBERED_ADDRESSES = 200;

/** Remembers how far the page was scrolled at each address, and how far each box within it. */
export function places(within: HTMLElement) {
	const placeAt = recentViews(() => ({ top: 0 }), REMEMBERED_ADDRESSES);
	let place = { top: 0 };
	history.scrollRestoration = 'manual';

	// A box forgets that while it is out of the page.
	function note({ target }: Event): void {
		if (target instanceof HTMLElement) target.dataset.scrolled = `${target.scrollLeft} ${target.scrollTop}`;
	}
	within.addEventListener('scroll', note, { capture: true });

	return {
		leave: (): void => void (place.top = scrollY),
		enter(address: string): void {
			for (const box of within.querySelectorAll<HTMLElement>('[data-scrolled]')) {
				const [left, top] = box.dataset.scrolled!.split(' ').map(Number);
				box.scrollTo({ left, top });
			}
			place = placeAt(address);
			scrollTo(0, place.top);
		},
	};
}
