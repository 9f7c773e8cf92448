/** A refusal of an operation. Harper sends `statusCode` as the HTTP status. */
export class OperationError extends Error {
	override name = 'OperationError';
	readonly statusCode: number;

	constructor(statusCode: number, message: string) {
		super(message);
		this.statusCode = statusCode;
	}
}
