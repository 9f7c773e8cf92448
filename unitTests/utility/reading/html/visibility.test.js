import { expect } from 'chai';
import { convert, text } from './helpers.js';

const HIDDEN = [
	['a script', '<script>if (a < b) "<p>secret"</script>'],
	['a style', '<style>.secret {}</style>'],
	['a comment', '<!-- secret --><![CDATA[secret]]>'],
	['a template', '<template><p>secret<a href=/secret>a</a></template>'],
	['a hidden element', '<div HIDDEN><div>secret</div><a href=/secret>secret</a></div>'],
	['display: none', '<p style="color:red; DISPLAY : None">secret</p>'],
	['an important display: none', '<p style="display:none !important;display:block">secret</p>'],
	['visibility: hidden', '<p style="visibility:hidden"><a href=/secret>secret</a><img alt=secret></p>'],
	['a visible child of a removed element', '<p hidden><b style="visibility:visible">secret</b></p>'],
	['a closed dialog', '<dialog>secret</dialog>'],
	['the fallback of a frame or a video', '<iframe>secret</iframe><video>secret</video>'],
	["an SVG's description and definitions", '<svg><desc>secret</desc><defs><text>secret</text></defs></svg>'],
	['a hidden or password input', '<input type=hidden value=secret><input type=PASSWORD value=secret>'],
	['inline data', '<img src="data:image/png;base64,secret" alt=a><a href="data:text/html,secret">a</a>'],
	['a hidden block around a stray end tag', '<span><div hidden></span>secret</div>'],
	['a hidden cell around a stray end tag', '<div><table><tr><td hidden></div>secret</table></div>'],
	[
		'a hidden element that no control names',
		'<button aria-expanded=false aria-controls=a></button><p id=b hidden>secret</p>',
	],
	['the target of a control that expands nothing', '<button aria-controls=a></button><p id=a hidden>secret</p>'],
	[
		'the panel of a hidden control',
		'<button hidden aria-expanded=false aria-controls=a></button><p id=a hidden>secret</p>',
	],
	['a popup', '<button aria-haspopup=menu aria-expanded=false aria-controls=a></button><p id=a hidden>secret</p>'],
	['a dialog with a control', '<button aria-expanded=false aria-controls=a></button><dialog id=a>secret</dialog>'],
	['a second element with the id of a panel', '<a role=tab href=#a></a><p id=a hidden></p><p id=a hidden>secret</p>'],
	['what a panel hides', '<div role=tabpanel hidden><p hidden>secret</p><script>secret</script></div>'],
	[
		'a panel in a hidden element',
		'<div hidden><p role=tabpanel hidden>secret</div><div style=visibility:hidden><p role=tabpanel hidden>secret</div>',
	],
	['a script that is called a panel', '<script role=tabpanel hidden>secret</script>'],
	[
		'a part that no order moves',
		'<template id=B:0></template><div hidden id=S:0>secret</div><script>$RC("B:1","S:1")</script>',
	],
	['a part without a placeholder', '<div hidden id=S:0>secret</div><script>$RC("B:0","S:0")</script>'],
	['a part that only text orders', '<template id=B:0></template><div hidden id=S:0>secret</div>$RC("B:0","S:0")'],
	[
		'a part moved into a hidden element',
		'<div hidden><template id=B:0></template></div><div hidden id=S:0>secret</div><script>$RC("B:0","S:0")</script>',
	],
	['a hidden formula', '<p hidden><math alttext=secret></math><script type=math/tex>secret</script></p>'],
	[
		'what a formula hides',
		'<math><mi hidden>secret</mi><annotation>secret</annotation><mphantom>secret</mphantom></math>',
	],
	[
		'the name of a hidden icon',
		'<svg role=img hidden><title>secret</title></svg><svg role=img aria-hidden=true><title>secret</title></svg>',
	],
	['a hidden item around an inner list', '<ul><li hidden><ul><li>secret</ul></ul>'],
];

const VISIBLE = [
	['in an unknown element', '<my-card><constructor>shown'],
	['in navigation and footers', '<nav><footer><aside>shown'],
	['in a label', '<form><label>shown'],
	['in a button', '<button>shown'],
	['on an input', '<input type=submit value=shown>'],
	['in an option', '<select><option>a<option>shown'],
	['in a text area', '<textarea><b>shown</b></textarea>'],
	['that is only hidden from screen readers', '<p aria-hidden=true>shown'],
	['that is positioned', '<p style="position:fixed;--display:none">shown'],
	['whose last display wins', '<p hidden style="display:none;display:block">shown'],
	['made visible again', '<p style="visibility:hidden"><b style="visibility:visible">shown'],
	['in a folded section', '<details><div hidden=until-found>shown'],
	['in noscript', '<noscript>shown</noscript>'],
	['in a shadow root', '<div><template shadowrootmode=open>shown'],
	['in an SVG', '<svg><style/><text><![CDATA[shown]]></text></svg>'],
	['in a body that waits for its script', '<body style="display:none">shown'],
	['after a head that never ends', '<head><title>a</title>shown'],
	['after a self-closed script in XHTML', '<?xml version="1.0"?><script src="a"/>shown'],
	['after an unclosed hidden paragraph', '<p hidden><b>a<div>shown'],
	['after an unclosed hidden item', '<ul><li hidden><div>a<li>shown'],
	['after an unclosed hidden term', '<dl><dt hidden>a<dd>shown'],
	['after an unclosed hidden cell', '<table><tr><td hidden><div>a<th>shown'],
	['after an unclosed hidden row', '<table><tr hidden><td><p>a<tr><td>shown'],
	['after an unclosed hidden option', '<select><option hidden>a<option>shown'],
	['after an unclosed hidden link', '<a hidden>a<a>shown'],
	['after an unclosed hidden SVG', '<svg style="display:none"><path><p>shown'],
	['after a hidden heading with the wrong end tag', '<h1 hidden>a</h2>shown'],
	['after a hidden element with an unclosed block', '<b hidden><p>a</b>shown'],
	['after a hidden void element', '<img hidden><input hidden>shown'],
];

describe('visibility', () => {
	for (const [what, html] of HIDDEN) {
		it(`drops ${what} from every format`, () => {
			for (const format of ['main', 'markdown', 'text', 'html', 'links']) {
				const converted = convert(`${html}<a href=/after>after</a>`, format);
				expect(JSON.stringify(converted), format).to.include('after').and.not.include('secret');
				expect(converted.lossy).to.equal(false);
			}
		});
	}

	for (const [where, html] of VISIBLE) {
		it(`keeps text ${where}`, () => {
			for (const format of ['markdown', 'text', 'html']) expect(convert(html, format).body, format).to.include('shown');
		});
	}

	it('makes no text of a tag that the download cut short', () => {
		for (const tail of ['<a href="b', '<br /', '</p ']) expect(text(`a${tail}`)).to.equal('a');
	});
});
