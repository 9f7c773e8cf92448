/** A refusal of an operation. Harper sends `statusCode` as the HTTP status. */
export class OperationError extends Error {
	override name = 'OperationError';
	readonly statusCode: number;
	/** Sent beside `error` in the reply. */
	readonly details: object;

	constructor(statusCode: number, message: string, details: object = {}) {
		super(message);
		this.statusCode = statusCode;
		this.details = details;
	}
}
