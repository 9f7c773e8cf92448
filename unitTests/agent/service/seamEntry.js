// The service with a resolver that knows no name, and a defect that strikes its first call.
import { serve } from '../../../dist/agent/cli/serve.js';
import { createEngine } from '../../../dist/utility/fetch/engine.js';

await serve({ host: '127.0.0.1', json: true }, (config) => {
	const engine = createEngine(config, { resolve: async () => [] });
	const { maxBytes } = engine.policy;
	let calls = 0;
	Object.defineProperty(engine.policy, 'maxBytes', {
		get() {
			if (calls++ === 0) throw new Error(`a defect near ${process.env.API_KEY}`);
			return maxBytes;
		},
	});
	return engine;
});
