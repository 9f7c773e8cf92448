// Seeded documents in OpenDocument's flat form, from which LibreOffice writes the files that are compared.
import fc from 'fast-check';

const SPACES =
	'office style text table drawing:draw datastyle:number presentation xsl-fo-compatible:fo svg-compatible:svg';
const NAMESPACES = SPACES.split(' ')
	.map((space) => space.split(':'))
	.map(([name, prefix = name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
	.join(' ');

const flat = (kind, styles, automatic, body) =>
	`<?xml version="1.0" encoding="UTF-8"?><office:document ${NAMESPACES} xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.${kind}"><office:styles>${styles}</office:styles><office:automatic-styles>${automatic}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document>`;
const joined = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength }).map((all) => all.join(''));
const between = (min, max) => fc.integer({ min, max });
const word = joined(fc.constantFrom(...'ka lo mi ne su tra vé ßo ди zu'.split(' ')), 3, 5);

const digits = (places, more = '') =>
	`<number:number number:decimal-places="${places}" number:min-decimal-places="${places}" ${more || 'number:min-integer-digits="1"'}/>`;
const sign = (text) => `<number:text>${text}</number:text>`;
const long = (...fields) => fields.map((field) => `<number:${field} number:style="long"/>`);
const number = between(-9e6, 9e6).map((n) => `office:value-type="float" office:value="${n / 1000}"`);
const whole = between(0, 99999).map((n) => `office:value-type="float" office:value="${n}"`);
const day = between(0, 30000).map(
	(n) => `office:value-type="date" office:date-value="${new Date(n * 864e5).toISOString().slice(0, 10)}"`
);
const time = (hours) =>
	fc
		.tuple(between(0, hours), between(10, 59))
		.map(([h, m]) => `office:value-type="time" office:time-value="PT${h}H${m}M00S"`);
const styled = (kind, code, value, more = '') => ({ kind, code, value, more });
const FORMATS = [
	styled('number', digits(2, 'number:min-integer-digits="1" number:grouping="true"'), number),
	styled('number', digits(0, 'number:min-integer-digits="6"'), whole),
	styled('number', digits(1) + sign(' kg'), number),
	styled('number', digits(1, 'number:min-integer-digits="1" number:display-factor="1000"'), whole),
	styled(
		'currency',
		`<number:currency-symbol number:language="de" number:country="DE">€</number:currency-symbol>${digits(2)}`,
		number
	),
	styled(
		'percentage',
		digits(1) + sign('%'),
		between(-999, 999).map((n) => `office:value-type="percentage" office:value="${n / 1e4}"`)
	),
	styled('date', long('year', 'month', 'day').join(''), day),
	styled('date', long('month', 'day', 'year').join(sign('/')), day),
	styled('date', '<number:month number:style="long" number:textual="true"/>', day),
	styled('date', long('day-of-week'), day),
	styled('time', long('hours', 'minutes').join(sign(':')), time(23)),
	styled('time', long('hours', 'minutes').join(sign(':')), time(2000), 'number:truncate-on-overflow="false"'),
];
const cell = fc.oneof(
	word.map((text) => `<table:table-cell office:value-type="string"><text:p>${text}</text:p></table:table-cell>`),
	fc.constant('<table:table-cell/>'),
	between(0, 9).map((n) => `<table:table-cell table:formula="of:=84/${n}"/>`),
	...FORMATS.map(({ value }, at) => value.map((typed) => `<table:table-cell table:style-name="c${at}" ${typed}/>`))
);
const sheetRows = joined(
	joined(cell, 5, 5).map((cells) => `<table:table-row>${cells}</table:table-row>`),
	5,
	30
);
const CELL_STYLES = FORMATS.map(
	({ kind, code, more }, at) =>
		`<number:${kind}-style style:name="n${at}" ${more}>${code}</number:${kind}-style><style:style style:name="c${at}" style:family="table-cell" style:data-style-name="n${at}"/>`
).join('');

const LOOKS = [
	'fo:font-weight="bold"',
	'style:text-line-through-style="solid"',
	'style:text-position="super 58%"',
	'text:display="none"',
];
const NUMERALS = ['1', 'a', 'I', 'i', 'A'];
const TEXT_STYLES =
	LOOKS.map(
		(look, at) => `<style:style style:name="t${at}" style:family="text"><style:text-properties ${look}/></style:style>`
	).join('') +
	NUMERALS.map((_, at) => {
		const level = (depth) =>
			`<text:list-level-style-number text:level="${depth}" style:num-suffix=")" style:num-format="${NUMERALS[(at + depth) % 5]}" text:start-value="${at + 1}" text:display-levels="${at % 2 ? depth : 1}"/>`;
		return `<text:list-style style:name="l${at}">${level(1)}${level(2)}</text:list-style>`;
	}).join('');
const HEADINGS =
	[1, 2]
		.map(
			(level) =>
				`<style:style style:name="Heading_20_${level}" style:display-name="Heading ${level}" style:family="paragraph" style:default-outline-level="${level}"/>`
		)
		.join('') +
	`<text:outline-style style:name="Outline">${[1, 2].map((level) => `<text:outline-level-style text:level="${level}" style:num-format="1" text:display-levels="${level}"/>`).join('')}</text:outline-style>`;

const words = (looks) =>
	joined(
		fc.oneof(
			word.map((text) => `${text} `),
			fc
				.tuple(word, between(0, looks - 1), word)
				.map(([a, look, b]) => `${a} <text:span text:style-name="t${look}">${b}</text:span> `),
			word.map((text) => `<text:a xlink:type="simple" xlink:href="https://a.test/">${text}</text:a> `)
		),
		1,
		3
	);
const paragraph = (looks) => words(looks).map((text) => `<text:p>${text}</text:p>`);
const items = (content) =>
	joined(
		content.map((text) => `<text:list-item>${text}</text:list-item>`),
		1,
		3
	);
const list = (looks) =>
	fc
		.tuple(
			between(0, 4),
			fc.boolean(),
			items(
				fc
					.tuple(paragraph(looks), fc.option(items(paragraph(looks)), { freq: 2 }))
					.map(([text, inner]) => text + (inner ? `<text:list>${inner}</text:list>` : ''))
			)
		)
		.map(
			([style, continues, content]) =>
				`<text:list text:style-name="l${style}" text:continue-numbering="${continues}">${content}</text:list>`
		);
const table = joined(
	joined(
		word.map((text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`),
		3,
		3
	).map((cells) => `<table:table-row>${cells}</table:table-row>`),
	2,
	4
).map((rows) => `<table:table>${'<table:table-column/>'.repeat(3)}${rows}</table:table>`);
const heading = fc
	.tuple(between(1, 2), word)
	.map(
		([level, text]) => `<text:h text:style-name="Heading_20_${level}" text:outline-level="${level}">${text}</text:h>`
	);
const footnote = fc
	.tuple(word, word)
	.map(
		([text, note]) =>
			`<text:p>${text}<text:note text:note-class="footnote"><text:note-body><text:p>${note}</text:p></text:note-body></text:note></text:p>`
	);

const frame = (top, content) =>
	`<draw:frame svg:x="1cm" svg:y="${top}cm" svg:width="26cm" svg:height="2cm">${content}</draw:frame>`;
const box = (content) => `<draw:text-box>${content}</draw:text-box>`;
const slide = fc
	.tuple(paragraph(3), fc.oneof(list(3).map(box), table))
	.map(([title, content]) => `<draw:page>${frame(0, box(title))}${frame(2, content)}</draw:page>`);

/** By the extension of the source, with those of the files that are made from it. */
export const SOURCES = {
	fods: {
		formats: ['xlsx', 'ods'],
		source: fc
			.array(sheetRows, { minLength: 1, maxLength: 3 })
			.map((sheets) =>
				flat(
					'spreadsheet',
					'',
					CELL_STYLES,
					sheets
						.map(
							(rows, at) =>
								`<table:table table:name="S${at}"><table:table-column table:number-columns-repeated="5"/>${rows}</table:table>`
						)
						.join('')
				)
			),
	},
	fodt: {
		formats: ['docx', 'odt'],
		source: joined(fc.oneof(paragraph(4), list(4), table, heading, footnote), 15, 30).map((body) =>
			flat('text', HEADINGS, TEXT_STYLES, body)
		),
	},
	fodp: {
		formats: ['pptx', 'odp'],
		source: joined(slide, 3, 6).map((body) => flat('presentation', '', TEXT_STYLES, body)),
	},
};
