/** With a shell script in dnsmasq's place. The lab tests the real one. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { EnrolledMachines } from "../../../agent-bridge/netboot/enrolled-machines.ts";
import { MAC, startSite, temporaryDirectory } from "../provisioning-site.ts";

const MACHINES = "/rackwire/v1/uplink/machines";

function withDnsmasq(script, changes = {}) {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, "undionly.kpxe"), "");
  writeFileSync(join(directory, "dnsmasq"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  const subnets = [{ cidr: "127.0.0.0/24", interface: "eth1", dhcp: "proxy" }];
  return startSite({
    netboot: { subnets, ipxe_directory: directory, dnsmasq: join(directory, "dnsmasq"), ...changes },
  });
}

test.each([
  ["dnsmasq is missing", { dnsmasq: "/nonexistent/dnsmasq" }, /Cannot run dnsmasq.*dnsmasq-base/],
  ["iPXE is missing", { ipxe_directory: "/nonexistent" }, /neither undionly.kpxe.*ipxe_directory/],
  ["dnsmasq cannot bind", {}, /did not start on eth1: failed to bind\. Check/],
])("does not start when %s", async (_name, changes, message) => {
  await expect(withDnsmasq("printf '\\ndnsmasq: failed to bind\\n' >&2; exit 2", changes)).rejects.toThrow(
    message,
  );
});

test("a boot target is answered before the control plane lists it", async () => {
  const site = await withDnsmasq(`trap 'echo reloaded >&2' HUP; echo 'dnsmasq[1]: started, version 2' >&2
    while :; do sleep 0.05; done`);
  await site.command("netboot.set", { macs: [MAC] });
  expect(readFileSync(join(site.state, "dnsmasq/hosts"), "utf8")).toBe(`${MAC},id:*\n`);
  await vi.waitFor(() => expect(site.lines.join()).toContain("reloaded"), 10_000);
});

test("does not ask for the machines when no subnet needs dnsmasq", async () => {
  const site = await startSite({ netboot: { subnets: [{ cidr: "127.0.0.0/24", dhcp: "external" }] } });
  await site.restart();
  expect(site.plane.calls).toEqual([]);
});

test("follows the enrolled machines by ETag, and remembers them through an outage", async () => {
  const { plane, parts, state, lines } = await startSite();
  const path = join(state, "enrolled.json");
  plane.routes[MACHINES] = JSON.stringify({ macs: [MAC, "not,a,mac"], next: null });
  const [changed, stop] = [vi.fn(async () => {}), new AbortController()];
  const following = (await EnrolledMachines.open(path, parts.log)).follow(
    parts.uplink,
    changed,
    stop.signal,
    5,
  );
  await vi.waitUntil(() => plane.calls.length > 2, 10_000);
  plane.stop();
  await vi.waitFor(() => expect(lines.join()).toContain("last known machines"), 10_000);
  stop.abort();
  await following;
  expect(changed).toHaveBeenCalledOnce();
  expect((await EnrolledMachines.open(path, parts.log)).macs()).toEqual([MAC]);
});
