/** How the HTTPS port of `rackwire serve` names the real client: `<forwarding token> <address>`. */
export const FORWARDED_HEADER = "X-Rackwire-Forwarded";

/** With the forwarding token, it says that `rackwire serve` is stopping. The answer waits for requests in flight. */
export const STOPPING_HEADER = "X-Rackwire-Stopping";
