import { compareNumber, isInteger, isSafeNumber, splitNumber } from 'lossless-json';

/**
 * A number that a double would change is a symbol whose description holds its digits: the JMESPath library takes any
 * object for a JSON object, and a bigint holds no fraction.
 */
export type Numeric = number | symbol;

/** An expression that cannot be evaluated on this data. Its message quotes none of the data. */
export class EvaluationError extends Error {}

const MAX_INTEGER_DIGITS = 1000;

export function isNumeric(value: unknown): value is Numeric {
	return typeof value === 'number' || typeof value === 'symbol';
}

export function numberFrom(digits: string): Numeric {
	return isSafeNumber(digits) ? Number(digits) : Symbol(digits);
}

export function digitsOf(value: Numeric): string {
	return typeof value === 'symbol' ? value.description! : String(value);
}

export function compareNumbers(a: Numeric, b: Numeric): number {
	return typeof a === 'number' && typeof b === 'number' ? a - b : compareNumber(digitsOf(a), digitsOf(b));
}

function asInteger(value: Numeric): bigint | undefined {
	if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : undefined;
	const { sign, digits, exponent } = splitNumber(digitsOf(value));
	const whole = digits.length <= exponent + 1 && exponent < MAX_INTEGER_DIGITS;
	return whole ? BigInt(sign + digits.padEnd(exponent + 1, '0')) : undefined;
}

/** Fractions are computed as doubles, which is refused where it would change the whole part. */
function asDouble(value: Numeric): number {
	const double = Number(digitsOf(value));
	if (Math.abs(double) <= Number.MAX_SAFE_INTEGER) return double;
	throw new EvaluationError('a number is too large for an exact result');
}

function floorDivide(a: bigint, b: bigint): bigint {
	return a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
}

type Operation = [exact: (a: bigint, b: bigint) => bigint | undefined, double: (a: number, b: number) => number];

const OPERATIONS = {
	Plus: [(a, b) => a + b, (a, b) => a + b],
	Minus: [(a, b) => a - b, (a, b) => a - b],
	Multiply: [(a, b) => a * b, (a, b) => a * b],
	Modulo: [(a, b) => a % b, (a, b) => a % b],
	Divide: [(a, b) => (a % b === 0n ? a / b : undefined), (a, b) => a / b],
	Div: [floorDivide, (a, b) => Math.floor(a / b)],
} satisfies Record<string, Operation>;

export type Operator = keyof typeof OPERATIONS;

export function calculate(operator: Operator, a: unknown, b: unknown): Numeric {
	if (!isNumeric(a) || !isNumeric(b)) throw new EvaluationError('arithmetic needs numbers');
	if (b === 0 && /^(?:Div|Mod)/.test(operator)) throw new EvaluationError('it divides by zero');
	const [exact, double]: Operation = OPERATIONS[operator];
	const [wholeA, wholeB] = [asInteger(a), asInteger(b)];
	const whole = wholeA === undefined || wholeB === undefined ? undefined : exact(wholeA, wholeB);
	return whole === undefined ? asDouble(double(asDouble(a), asDouble(b))) : numberFrom(String(whole));
}

export function round(direction: 'ceil' | 'floor', value: Numeric): Numeric {
	if (isInteger(digitsOf(value))) return value;
	const near = Math[direction](asDouble(value));
	const step = direction === 'ceil' ? 1 : -1;
	return compareNumbers(value, near) * step > 0 ? near + step : near;
}
