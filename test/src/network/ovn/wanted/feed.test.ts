import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { OvnPath } from "../../../../../src/bridges/protocol/ovn.ts";
import { networkAdmin } from "../../../../support/network.ts";
import { useRackwire } from "../../../../support/rackwire.ts";
import { outsideSubnet, routedSubnet, subnetOf } from "../../../../support/routing.ts";
import { bridgeWith, Follower } from "./follower.ts";

const rackwire = useRackwire();
let admin;
let auth;
let follower;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
  auth = await bridgeWith(rackwire, "follower");
  follower = new Follower(rackwire, auth);
  await rackwire.ok("PATCH", "/rackwire/v1/settings", {
    network_quotas: { port: -1, security_group_rule: -1 },
  });
});

const portsOn = (network_id, length, fields = {}) =>
  admin.ok("POST", "ports", { ports: Array.from({ length }, () => ({ network_id, ...fields })) });

it("refuses a bridge that manages no OVN", async () => {
  const other = await bridgeWith(rackwire, "plain", []);
  expect((await rackwire.request("POST", OvnPath.wanted, { cursor: null }, { auth: other })).status).toBe(
    403,
  );
});

it("has a mark and no units when nothing of the network has changed", async () => {
  await follower.catchUp();
  await rackwire.enrol();
  expect(await follower.next()).toMatchObject({
    restart: false,
    units: [],
    more: false,
    mark: expect.any(String),
  });
});

it("sends only what a change can affect", async () => {
  const { network_id } = await subnetOf(admin, "10.0.0.0/24");
  const [port] = await portsOn(network_id, 5);
  const [custom] = await portsOn(network_id, 1, { extra_dhcp_opts: [{ opt_name: "T1", opt_value: "60" }] });
  const [metadata] = await admin.get(`ports?network_id=${network_id}&device_owner=network:distributed`);
  const sentFor = (...change) => follower.sentFor(() => admin.update(...change));
  const [network, subnet] = [`network:${network_id}`, `subnet:${port.fixed_ips[0].subnet_id}`];

  expect(await sentFor("ports", port.id, { name: "x" })).toEqual([`port:${port.id}`]);
  expect(await sentFor("networks", network_id, { name: "x" })).toEqual([network]);
  expect(await sentFor("networks", network_id, { mtu: 1300 })).toEqual(
    [network, subnet, `port:${custom.id}`, `port:${metadata.id}`].sort(),
  );
  expect(
    await follower.sentFor(() => rackwire.ok("PATCH", "/rackwire/v1/settings", { global_physnet_mtu: 1500 })),
  ).toEqual([]);
});

it("holds back the mark until the last page of a first read or of a wide change, and misses nothing meanwhile", async () => {
  const { network_id } = await subnetOf(admin, "10.8.0.0/16");
  const ids = (await portsOn(network_id, 1200)).map(({ id }) => id).sort();
  const policy = await admin.create("qos/policies");
  await admin.create(`qos/policies/${policy.id}/dscp_marking_rules`, { dscp_mark: 8 });
  const reader = new Follower(rackwire, auth);
  expect(await reader.next()).toMatchObject({ restart: true, more: true, mark: null });
  await admin.remove("ports", ids[0]);
  await admin.remove("ports", ids.at(-1));
  expect((await reader.catchUp()).map(({ mark }) => mark !== null)).toEqual([false, true]);
  expect(ids.filter((id) => !reader.units.has(`port:${id}`))).toEqual([ids[0], ids.at(-1)]);

  await admin.update("networks", network_id, { qos_policy_id: policy.id });
  expect((await reader.catchUp()).map(({ mark }) => mark !== null)).toEqual([false, true]);
  const marked = [...reader.units.values()].filter(({ rows }) => rows.some(({ table }) => table === "QoS"));
  expect(marked).toHaveLength(1198);
});

it("keeps a page small when its resources are huge", async () => {
  const outside = await outsideSubnet(admin);
  const { newPort } = await routedSubnet(admin, outside);
  await follower.catchUp();
  const made = [];
  for (let count = 0; count < 3; count++) {
    const [port, { id }] = [
      await newPort(),
      await admin.create("floatingips", { floating_network_id: outside.network_id }),
    ];
    const path = `floatingips/${id}/port_forwardings`;
    const forwarding = await admin.create(path, {
      internal_port_id: port.id,
      internal_ip_address: port.fixed_ips[0].ip_address,
      protocol: "tcp",
      internal_port_range: "1:65535",
      external_port_range: "1:65535",
    });
    made.push([`floatingip:${id}`, path, forwarding.id]);
  }
  const pages = await follower.catchUp();
  expect(Math.max(...pages.map((page) => JSON.stringify(page).length))).toBeLessThan(6_000_000);
  for (const [name, path, id] of made) {
    const balancers = await follower.rows(name, "Load_Balancer");
    expect(balancers.map(({ vips }) => Object.keys(vips).length)).toEqual([65_535]);
    await admin.remove(path, id);
  }
});

it.each([
  ["is no cursor", "nonsense"],
  ["is another deployment's", JSON.stringify({ seen: "other:1:1", after: 1 })],
])("starts again from one that %s", async (_, cursor) => {
  expect((await rackwire.ok("POST", OvnPath.wanted, { cursor }, { auth })).restart).toBe(true);
});

it("starts again after a restore, even once the log has grown past the cursor", async () => {
  const [data, backup] = ["data", "backup"].map((name) => join(rackwire.state, name));
  await rackwire.kill("SIGTERM");
  cpSync(data, backup, { recursive: true });
  await rackwire.start();
  const lost = await admin.create("networks");
  await follower.catchUp();
  await rackwire.kill("SIGTERM");
  rmSync(data, { recursive: true });
  cpSync(backup, data, { recursive: true });
  await rackwire.start();
  for (let count = 0; count < 5; count++) await admin.create("networks");

  expect((await follower.catchUp())[0].restart).toBe(true);
  expect(follower.units.has(`network:${lost.id}`)).toBe(false);
});

it("serves a security group whose rules outgrow one of D1's values", async () => {
  const [group, remote] = [await admin.create("security-groups"), await admin.create("security-groups")];
  const rule = {
    security_group_id: group.id,
    direction: "ingress",
    protocol: "tcp",
    remote_group_id: remote.id,
  };
  const ports = Array.from({ length: 20_000 }, (_, index) => 10_000 + index);
  for (let from = 0; from < ports.length; from += 2000) {
    const some = ports.slice(from, from + 2000);
    await admin.ok("POST", "security-group-rules?fields=id", {
      security_group_rules: some.map((port) => ({ ...rule, port_range_min: port, port_range_max: port })),
    });
  }
  const acls = await follower.rows(`security_group:${group.id}`, "ACL");
  expect(acls.slice(2).map(({ match }) => Number(match.split(" ").at(-1)))).toEqual(ports);
}, 300_000);
