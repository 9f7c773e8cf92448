import { anthropic } from './anthropic.ts';
import type { Api } from './api.ts';
import { bedrock } from './bedrock.ts';
import { chat } from './chat.ts';
import { ollama } from './ollama.ts';
import { responses } from './responses.ts';

/** Each loads its library on first use. */
export const APIS = { chat, responses, anthropic, bedrock, ollama } satisfies Record<string, Api>;

export type ApiName = keyof typeof APIS;
