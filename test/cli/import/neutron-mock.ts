/** A Neutron with few extensions and many ports, which it gives out in pages. */
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { launch } from "../../support/process.ts";

const idOf = (kind, number) => `${kind}0000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
const hex = (number) => number.toString(16).padStart(6, "0").replace(/../g, ":$&");
const [network_id, subnet_id, group] = [idOf(1, 0), idOf(2, 0), idOf(3, 0)];

export const listsWith = (count) => ({
  extensions: [{ alias: "security-group" }, { alias: "vpnaas" }],
  networks: [
    {
      id: network_id,
      tenant_id: "p",
      mtu: 9000,
      "provider:network_type": "vlan",
      "provider:physical_network": "racks",
      "provider:segmentation_id": 7,
    },
  ],
  subnets: [
    {
      id: subnet_id,
      network_id,
      ip_version: 4,
      cidr: "10.0.0.0/8",
      allocation_pools: [{ start: "10.0.1.0", end: "10.9.0.0" }],
    },
  ],
  subnetpools: [],
  security_groups: [{ id: group, name: "web", tenant_id: "p" }],
  security_group_rules: [],
  vpnservices: [{ id: idOf(4, 0), name: "office" }],
  ports: Array.from({ length: count }, (_, at) => {
    const ip_address = `10.0.${1 + (at >> 8)}.${at & 255}`;
    return {
      id: idOf(5, at),
      network_id,
      tenant_id: "p",
      mac_address: `02:00:00${hex(at)}`,
      fixed_ips: [{ subnet_id, ip_address }],
      security_groups: [group],
      dns_assignment: [{ ip_address, hostname: "host", fqdn: "host.cloud.test." }],
    };
  }),
});

/** Runs the import to its end. A list that is missing answers 500. */
export async function importFromMock(rackwire, lists, ...options) {
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://mock");
    const key = pathname.split("/").at(-1).replaceAll("-", "_");
    if (!lists[key]) return response.writeHead(500).end();
    const first = lists[key].findIndex(({ id }) => id === searchParams.get("marker")) + 1;
    const page = lists[key].slice(first, first + 200);
    const links = page.length === 200 ? [{ rel: "next", href: `${pathname}?marker=${page.at(-1).id}` }] : [];
    response.end(JSON.stringify({ [key]: page, [`${key}_links`]: links }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const args = ["import", "neutron", "--from", `http://127.0.0.1:${server.address().port}`, ...options];
  return launch("rackwire", args, { env: { OS_CLIENT_CONFIG_FILE: join(rackwire.state, "clouds.yaml") } })
    .ended;
}
