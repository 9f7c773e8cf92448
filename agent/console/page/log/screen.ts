import { recentViews, type Context, type Screen } from '../screen.ts';
import { fill, h } from '../ui/dom.ts';
import { failure, titleBar } from '../ui/widgets.ts';
import { faultIn, filterForm } from './filters.ts';
import { Results } from './results.ts';

const KEPT_RESULTS = 5;

export function logScreen(context: Context): Screen {
	let results: Results | undefined;
	const resultsFor = recentViews(
		(query) => new Results(Object.fromEntries(new URLSearchParams(query)), context),
		KEPT_RESULTS
	);
	const form = filterForm(() => results?.reload());
	const place = h('div');
	return {
		element: h('div', { class: 'stack' }, titleBar('Fetch log'), form.element, place),
		show({ query }, signal) {
			const fault = faultIn(query);
			results = fault ? undefined : resultsFor(String(query));
			form.show(Object.fromEntries(query));
			fill(place, results?.element ?? failure('This link’s filters cannot be used', fault));
			results?.follow(signal);
		},
	};
}
