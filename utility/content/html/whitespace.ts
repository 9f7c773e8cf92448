export function collapse(text: string): string {
	return text.replace(/\s{2,}|[^\S ]/g, ' ');
}

export function tidy(text: string): string {
	return collapse(text).trim();
}
