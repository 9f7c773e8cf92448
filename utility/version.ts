import { createRequire } from 'node:module';

// By the package's own name, so that it resolves from the source and from dist alike.
const manifest: { name: string; version: string } = createRequire(import.meta.url)('harper-agent-fetch/package.json');

export const PACKAGE_NAME = manifest.name;
export const VERSION = manifest.version;
