/** How the HTTPS port of `rackwire serve` names the real client: `<forwarding token> <address>`. */
export const FORWARDED_HEADER = "X-Rackwire-Forwarded";
