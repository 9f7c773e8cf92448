// What each promise rests on: the files where it starts, and all that they import, apart from types.
// `node unitTests/support/trusted.js` prints the lists as DESIGN.md has them.
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path/posix';
import { fileURLToPath } from 'node:url';

const ROOT = new URL('../../', import.meta.url);
const read = (file) => readFileSync(new URL(file, ROOT), 'utf8');
const byName = (one, other) => (one < other ? -1 : 1);

const SHARED = {
	'checks that the settings are well formed, before any is used': /^utility\/config\//,
	'words for errors and for people, and time limits': /^utility\/(\w+\.ts|gate\/(toFetchError|net\/causes))/,
};
const SECRETS = /^utility\/gate\/(secrets\/|redactor|response|signIn|cookies)/;
const GUARD =
	/^utility\/gate\/(guard\/|call|recorder|hold|policy\/(dataGuard|tables|overrides|pathRules|pathPatterns))/;
const READING = /^utility\/(reading\/|gate\/body|fetch\/large)/;

/** A walk goes into no file that `stops` matches. Each key says why the promise holds whatever such a file does. */
export const PROMISES = {
	'Rows stay in': {
		starts: [
			'utility/fetch/engine.ts',
			'agent/config/agentDefaults.ts',
			'agent/conversation/guard/history.ts',
			'agent/conversation/toolCalls.ts',
			'agent/conversation/upgradeRow.ts',
			'agent/harper/preflight.ts',
			'agent/jobs/fillRow.ts',
			'agent/tasks/browse/browseTool.ts',
			'agent/tasks/tasks.ts',
			'agent/tools/httpFetchTool.ts',
			'agent/tools/tableGuard.ts',
		],
		stops: {
			...SHARED,
			'only carries out an Allow, or only refuses more':
				/^utility\/gate\/(net\/|addressCheck|budgets|retryAfter|policy\/(proxy|denyRules|builtIn|resolveConfig|pathPatterns))/,
			'is the promise about secrets': SECRETS,
			'cannot send': READING,
			'comes before the request is judged': /^utility\/fetch\/(arguments|looseArguments)/,
			'is what the model reads and writes, and the model is not trusted':
				/^agent\/(model\/|conversation\/(systemPrompt|endings)|tools\/httpFetchDe|tasks\/(answerTool|schema|runTask|browse\/answers))/,
			'gives results that are confidential unless tableGuard.ts says otherwise':
				/^agent\/tools\/(registry(?!Tools)|mask|without)/,
			'says which rows a job takes, and stores its answers': /^agent\/(usage\/|jobs\/|config\/jobSettings)/,
			'decides nothing': /^(utility\/fetch\/explain|agent\/conversation\/guard\/readNames|agent\/harper\/harperApi)/,
		},
	},
	'Only checked addresses are dialled': {
		starts: ['utility/gate/gate.ts'],
		stops: {
			...SHARED,
			'only refuses more': new RegExp(`${GUARD.source}|^utility/gate/(budgets|retryAfter)`),
			'sends nothing': /^utility\/gate\/(secrets\/|redactor|response|cookies|net\/(contentCoding|badResponse))/,
		},
	},
	'Secrets are not shown': {
		starts: [
			'utility/gate/gate.ts',
			'utility/gate/recorder.ts',
			'agent/tools/maskSecrets.ts',
			'utility/gate/secrets/masking.ts',
		],
		stops: {
			'checks that the settings are well formed, before any is used':
				/^(utility\/config\/(?!configError|variables)|agent\/config\/)/,
			'holds no secret': /^utility\/\w+\.ts/,
			'only refuses more':
				/^utility\/gate\/(guard\/|addressCheck|budgets|retryAfter|policy\/(dataGuard|tables|pathRules|denyRules|builtIn|proxyBypass|addresses))/,
			'sends what it is given to a checked address': /^utility\/gate\/net\/(?!transport|causes)/,
		},
	},
};

function importsOf(file) {
	const statements = read(file).matchAll(
		/^(?:import|export) (?!type )[^;]*? from '(\.[^']+\.ts)'|import\('(\.[^']+\.ts)'\)/gm
	);
	return [...statements].map(([, named, dynamic]) => join(dirname(file), named ?? dynamic));
}

/** The files of a promise, and the reasons for which the walk stopped. */
export function trustedFor({ starts, stops }) {
	const [files, reasons] = [new Set(starts), new Set()];
	for (const file of files) {
		for (const imported of importsOf(file)) {
			const reason = Object.keys(stops).find((why) => stops[why].test(imported));
			if (reason) reasons.add(reason);
			else files.add(imported);
		}
	}
	return { files: [...files].sort(byName), reasons: [...reasons] };
}

export const linesIn = (files) => files.reduce((sum, file) => sum + read(file).split('\n').length - 1, 0);

/** A line for each folder. */
export function listed(files) {
	const folders = [...new Set(files.map(dirname))].sort(byName);
	const namesIn = (folder) => files.filter((file) => dirname(file) === folder).map((file) => basename(file, '.ts'));
	const joined = (names) => (names.length > 1 ? `{${names.join(',')}}` : names[0]);
	return folders.map((folder) => `${folder}/${joined(namesIn(folder))}.ts`).join('\n');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
	for (const [name, promise] of Object.entries(PROMISES)) {
		const { files } = trustedFor(promise);
		console.log(`**${name}:** ${linesIn(files).toLocaleString('en')} lines.\n\n\`\`\`text\n${listed(files)}\n\`\`\`\n`);
	}
}
