import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

// Loaded into a command, whose parent reads this descriptor.
if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));
