import { loadPages } from './pages.ts';
import { printFinding } from './report.ts';
import { ROWS } from './rows.ts';

const [name = '', folder] = process.argv.slice(2);
const row = await ROWS[name]!();
for await (const finding of row(loadPages(folder))) printFinding(finding);
// The server's channel would keep this process alive.
process.stdout.write('', () => process.exit());
