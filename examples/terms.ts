export const TERMS_NOTICE = [
	"This starts a scratch Harper, from the harperdb package, which is under HarperDB's own licence and not this project's.",
	"Put TC_AGREEMENT=yes before the command to accept HarperDB's terms and conditions: see node_modules/harperdb/LICENSE.",
].join('\n');

export function termsAccepted(): boolean {
	return process.env.TC_AGREEMENT?.toLowerCase() === 'yes';
}
