export type * from '../../gate/callRecord.ts';
