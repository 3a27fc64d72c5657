import { beforeAll, expect, it } from "vitest";
import { networkAdmin } from "../support/network.ts";
import { useRackwire } from "../support/rackwire.ts";
import { subnetOf } from "../support/routing.ts";
import { allow, NARROW_POOL, portOn } from "../support/trace.ts";

const rackwire = useRackwire();
const trace = (...args) => rackwire.command("trace", "--ignore-status", ...args);
let web;

beforeAll(async () => {
  const admin = await networkAdmin(rackwire);
  const subnet = await subnetOf(admin, "10.0.0.0/24", NARROW_POOL);
  await subnetOf(admin, "fd00::/64", {}, subnet.network_id);
  const group = await admin.create("security-groups", { name: "web\u009b2J" });
  await allow(admin, group, { protocol: "tcp", port_range_min: 80, port_range_max: 80 });
  const at = (ip_address) => ({ fixed_ips: [{ ip_address }, { ip_address: `fd00::${ip_address.at(-1)}` }] });
  await portOn(admin, subnet, { name: "client", ...at("10.0.0.5") });
  web = await portOn(admin, subnet, { name: "web", security_groups: [group.id], ...at("10.0.0.6") });
  const overlapping = await subnetOf(admin, "10.0.0.0/24", NARROW_POOL);
  await portOn(admin, overlapping, { name: "stranger", fixed_ips: [{ ip_address: "10.0.0.6" }] });
  for (const name of ["twin", "twin"]) await portOn(admin, overlapping, { name });
  const physical = { "provider:network_type": "flat", "provider:physical_network": "public" };
  const provided = await subnetOf(admin, "10.1.0.0/24", {}, (await admin.create("networks", physical)).id);
  await portOn(admin, provided, { name: "edge" });
});

it("prints the path, with names made harmless, and exits with 0 if the packet reaches", async () => {
  const { code, stdout } = await trace("client", "web", "80");
  expect(stdout).toMatch(/^tcp from 10.0.0.5:50000 to 10.0.0.6:80:\n {2}ok {4}Port "client" sends/);
  expect(stdout).toContain('of group "web?2J" lets it in: tcp port 80 from anywhere.');
  expect(stdout).toMatch(/\nThe reply:\n[\s\S]*\nREACHES: Port "web" receives/);
  expect(code).toBe(0);
});

it("exits with 2 if it is stopped, and gives JSON", async () => {
  const { code, stdout } = await trace("client", web.id, "80", "-6", "--json");
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "stopped",
    packet: "tcp from [fd00::5]:50000 to [fd00::6]:80",
  });
  expect(code).toBe(2);
});

it("does not take another port with the same address for the named one", async () => {
  expect(await trace("client", "stranger", "80")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("another port"),
  });
});

it("exits with 3 if it leaves for a physical network", async () => {
  expect(await trace("edge", "192.0.2.1")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("LEAVES"),
  });
});

it.each([
  [["nobody", "web"], "no port with the name or id"],
  [["client", "twin"], "several ports are named"],
  [["client", "web", "http"], "1 to 65535"],
])("exits with 1 for %j", async (args, message) => {
  expect(await trace(...args)).toMatchObject({ code: 1, output: expect.stringContaining(message) });
});
