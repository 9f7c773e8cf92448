import { oneLine } from '../../utility/text.ts';
import type { Log } from '../host.ts';
import type { HarperLogger } from './harperApi.ts';

declare const logger: HarperLogger;

/** Harper writes line breaks as they come, so outside text could forge an entry. */
function writer(level: keyof Log): (line: string) => void {
	return (line) => logger.withTag('agent')[level]?.(oneLine(line));
}

export const log: Log = { notify: writer('notify'), warn: writer('warn'), error: writer('error') };
