/** Where each kind of resource has its page. */
import { path } from "../api/client.ts";

export const pageOf = {
  network: (id: string) => path`/networks/${id}`,
  port: (id: string) => path`/networks/ports/${id}`,
  router: (id: string) => path`/routers/${id}`,
  group: (id: string) => path`/security-groups/${id}`,
  floatingIp: (idOrAddress: string) => path`/floating-ips?q=${idOrAddress}`,
};
