import type { Deadline } from './deadline.ts';

declare const scrubbed: unique symbol;

/** Text without any of the operator's secrets. Only the gate's `Redactor` makes it. */
export type Scrubbed = string & { readonly [scrubbed]: true };

export const NO_TEXT = '' as Scrubbed;

/**
 * For what a conversion gives, which can join a secret that tags, layout or compression held apart.
 *
 * @param wasCut Whether its source was cut short, so that it may end in the start of a secret.
 */
export type Scrub = (text: string, deadline: Deadline, wasCut?: boolean) => Promise<Scrubbed>;
