import { setImmediate as nextTurn } from 'node:timers/promises';

export const DOMAIN = 'soak.localhost';
export const UNLISTED_HOST = 'unlisted.localhost';

/** Every answer leads to the soak's own server, the refused one included. */
export async function resolve(hostname: string): Promise<string[]> {
	await nextTurn();
	switch (hostname.split('.')[0]) {
		case 'missing':
			throw Object.assign(new Error('no such name'), { code: 'ENOTFOUND' });
		case 'silent':
			return new Promise(() => {});
		case 'mapped':
			return ['::ffff:127.0.0.1'];
		default:
			return ['127.0.0.1'];
	}
}
