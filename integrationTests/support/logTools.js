/* global logger */

export default [
	{
		def: { name: 'fill_log' },
		handler({ lines, text = '' }) {
			for (let line = 1; line <= lines; line++) logger.error(`line ${line} of ${lines}${text}`);
		},
	},
];
