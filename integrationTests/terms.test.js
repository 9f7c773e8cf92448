import { TERMS_NOTICE, termsAccepted } from '../examples/terms.ts';

if (!termsAccepted())
	describe(`The integration tests are skipped.\n${TERMS_NOTICE}`, () => it('needs TC_AGREEMENT=yes'));
