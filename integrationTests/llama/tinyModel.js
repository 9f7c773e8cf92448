// A model of a few hundred kilobytes in GGUF (https://github.com/ggml-org/ggml/blob/master/docs/gguf.md). Its one
// layer is empty, so the next token depends on the last alone: it says one token, and stops.

export const ANSWER = 'Done.';

const WIDTH = 32;
const ALIGNMENT = 32;
const [UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];
const [NORMAL, CONTROL, USER_DEFINED] = [1, 3, 4];

const TEMPLATE = `
{%- if tools %}{{- '<|im_start|>system\\nCall these tools inside <tool_call></tool_call>:\\n' }}
{%- for tool in tools %}{{- tool | tojson }}{{- '\\n' }}{%- endfor %}{{- '<|im_end|>\\n' }}{%- endif %}
{%- for message in messages %}
{%- if message.role == 'user' and not loop.first and messages[loop.index0 - 1].role in ['user', 'tool'] %}
{{- raise_exception('A prompt must follow a reply') }}
{%- endif %}
{{- '<|im_start|>' + message.role + '\\n' }}{%- if message.content %}{{- message.content }}{%- endif %}
{%- for call in message.tool_calls or [] %}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}{{- call.function.arguments | tojson }}
{{- '}\\n</tool_call>' }}
{%- endfor %}
{{- '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{- '<|im_start|>assistant\\n' }}{%- endif %}`;

/** The same for Ollama, whose templates are Go's. */
export const GO_TEMPLATE = `
{{- range .Tools }}{{ . }}
{{ end }}
{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

const bytesOf = (Type, ...numbers) => Buffer.from(Type.from(numbers).buffer);
const uint32 = (number) => bytesOf(Uint32Array, number);
const uint64 = (number) => bytesOf(BigUint64Array, BigInt(number));
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

const WRITERS = {
	[UINT32]: uint32,
	[INT32]: uint32,
	[FLOAT32]: (number) => bytesOf(Float32Array, number),
	[BOOL]: (flag) => Buffer.of(Number(flag)),
	[STRING]: string,
};

function field([key, type, value]) {
	const head = Array.isArray(value) ? [uint32(ARRAY), uint32(type), uint64(value.length)] : [uint32(type)];
	return Buffer.concat([string(key), ...head, ...[value].flat().map(WRITERS[type])]);
}

/** GPT-2's spelling of each byte as a printable character. */
function byteTokens() {
	let spare = 256;
	const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
	return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isPrintable(byte) ? byte : spare++));
}

function tensor(name, shape, valueAt = () => 0) {
	const length = shape.reduce((product, size) => product * size);
	const values = Float32Array.from({ length }, (_, index) => valueAt(Math.floor(index / WIDTH), index % WIDTH));
	return { name, shape, data: padded(Buffer.from(values.buffer)) };
}

/** A model that makes that call, or else says ANSWER. A byte of its prompt is a token. */
export function tinyModel(call) {
	const said = call
		? `<tool_call>\n{"name": "${call.name}", "arguments": ${JSON.stringify(call.args)}}\n</tool_call>`
		: ANSWER;
	const tokens = [...byteTokens(), 'ĠĠ', '<|im_start|>', '<|im_end|>', said];
	const [start, end, answer] = ['<|im_start|>', '<|im_end|>', said].map((token) => tokens.indexOf(token));
	const kinds = tokens.map((_, id) => (id < start ? NORMAL : id < answer ? CONTROL : USER_DEFINED));
	const fields = [
		['general.architecture', STRING, 'llama'],
		['llama.context_length', UINT32, 65536],
		['llama.embedding_length', UINT32, WIDTH],
		['llama.feed_forward_length', UINT32, WIDTH],
		['llama.block_count', UINT32, 1],
		['llama.attention.head_count', UINT32, 1],
		['llama.attention.layer_norm_rms_epsilon', FLOAT32, 1e-5],
		['tokenizer.ggml.model', STRING, 'gpt2'],
		['tokenizer.ggml.pre', STRING, 'gpt-2'],
		['tokenizer.ggml.tokens', STRING, tokens],
		['tokenizer.ggml.token_type', INT32, kinds],
		['tokenizer.ggml.merges', STRING, ['Ġ Ġ']],
		['tokenizer.ggml.bos_token_id', UINT32, start],
		['tokenizer.ggml.eos_token_id', UINT32, end],
		['tokenizer.ggml.add_bos_token', BOOL, false],
		['tokenizer.chat_template', STRING, TEMPLATE],
	];
	// Column 1 stands for "has just spoken", and column 0 for every other token.
	const tensors = [
		tensor('token_embd.weight', [WIDTH, tokens.length], (id, column) => Number(column === Number(id >= answer))),
		tensor('output.weight', [WIDTH, tokens.length], (id, column) =>
			id === answer && column === 0 ? 50 : id === end && column === 1 ? 50 : 0
		),
		...['output', 'blk.0.attn', 'blk.0.ffn'].map((name) => tensor(`${name}_norm.weight`, [WIDTH], () => 1)),
		...['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'].map((name) =>
			tensor(`blk.0.${name}.weight`, [WIDTH, WIDTH])
		),
	];
	let offset = 0;
	const index = tensors.flatMap(({ name, shape, data }) => {
		const entry = [string(name), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(offset)];
		offset += data.length;
		return entry;
	});
	const counts = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(fields.length)];
	const head = padded(Buffer.concat([...counts, ...fields.map(field), ...index]));
	return Buffer.concat([head, ...tensors.map(({ data }) => data)]);
}
