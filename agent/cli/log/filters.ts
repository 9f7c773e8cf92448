/** As `list_agent_fetches` takes them. */
export interface Filters {
	session_id?: string;
	host?: string;
	user?: string;
	decision?: string;
	reason?: string;
	basis?: string;
	method?: string;
	sent?: boolean;
	approved?: boolean;
	approver?: string;
	since?: number;
	until?: number;
}
