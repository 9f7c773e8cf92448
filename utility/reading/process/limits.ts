/** Resident memory of a document process, Node's own included. */
export const MAX_PROCESS_MEGABYTES = 384;
/** Of the text of a PDF or a workbook. */
export const MAX_DOCUMENT_CHARS = 5_000_000;
