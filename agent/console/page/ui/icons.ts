const SVG = 'http://www.w3.org/2000/svg';

/** Outlines on a grid of 24. */
const PATHS = {
	shield: 'M12 3l7.5 3v5.5c0 4.5-3 7.8-7.5 9.5-4.5-1.7-7.5-5-7.5-9.5V6zM9 12l2.2 2.2L15.2 10',
	approvals: 'M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5',
	conversations: 'M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12h5',
	jobs: 'M4 5h16v14H4zM4 10h16M10 10v9M13 14.5l1.6 1.6L17.5 13',
	usage: 'M4 20h16M7 16v-5M12 16V5M17 16V8',
	log: 'M4 6h1M9 6h11M4 12h1M9 12h11M4 18h1M9 18h11',
	policy: 'M4 7h9M17 7h3M13 4.5h4v5h-4zM4 17h3M11 17h9M7 14.5h4v5H7z',
	back: 'M14 6l-6 6 6 6',
	warning: 'M12 4l9 16H3zM12 10v4.5M12 17.2v.3',
	copy: 'M9 9h11v11H9zM15 6V4H4v11h2',
	plus: 'M12 5v14M5 12h14',
	done: 'M5 12.5l4.5 4.5L19 7.5',
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
	const svg = document.createElementNS(SVG, 'svg');
	svg.setAttribute('viewBox', '0 0 24 24');
	svg.setAttribute('aria-hidden', 'true');
	svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', PATHS[name]);
	return svg;
}
