import { parentPort } from 'node:worker_threads';
import type { ConversionJob } from '../types.ts';
import { convertHtml } from './convertHtml.ts';

parentPort?.on('message', (job: ConversionJob) => parentPort?.postMessage(convertHtml(job)));
