/** What docs/compatibility.md says is not there. */
import { expect, test } from "vitest";
import { BridgeProcess } from "../../support/bridge-process.ts";
import { clusterOf, creation } from "../../support/cluster.ts";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();
const cluster = clusterOf(rackwire);

test.each([
  ["/2/instances", creation("vm", { hypervisor: "xen-pvm" }), "the hypervisor 'xen-pvm'"],
  ["/2/instances", creation("vm", { hypervisor: "xen-hvm" }), "the hypervisor 'xen-hvm'"],
  ["/2/instances", creation("vm", { disk_template: "rbd" }), "the disk template 'rbd'"],
  ["/2/modify", { enabled_hypervisors: ["xen-hvm"] }, "the hypervisor 'xen-hvm'"],
  ["/2/modify", { hvparams: { "xen-pvm": { kernel_path: "/k" } } }, "the hypervisor 'xen-pvm'"],
  ["/2/modify", { enabled_disk_templates: ["rbd"] }, "the disk template 'rbd'"],
  ["/2/modify", { diskparams: { rbd: { pool: "vms" } } }, "the disk template 'rbd'"],
  ["/2/modify", { hvparams: { kvm: { kvm_extra: "-S" } } }, "kvm_extra"],
  ["/2/modify", { os_hvp: { noop: { kvm: { kvm_extra: "-S" } } } }, "kvm_extra"],
])("%s refuses %j", async (path, body, named) => {
  const { message } = await cluster.failure(path === "/2/modify" ? "PUT" : "POST", path, body);
  expect(message).toContain(named);
  expect(message).toMatch(/not support/);
});

test("a raw opcode, as the gnt-* commands send to their socket, is refused", async () => {
  const { status, body } = await rackwire.request("POST", "/2/jobs", [{ OP_ID: "OP_CLUSTER_VERIFY" }]);
  expect([status, body.message]).toEqual([501, "Method POST is unsupported for path /2/jobs"]);
});

test("a host that is given hooks does not start", async ({ onTestFinished }) => {
  const hypervisor = { address: "192.0.2.50", hypervisors: ["fake"], hooks: "/etc/ganeti/hooks" };
  const bridge = new BridgeProcess({ url: rackwire.url, token: "unused", hypervisor });
  onTestFinished(() => bridge.stop());
  await expect(bridge.start()).rejects.toThrow(/hypervisor\.hooks/);
});
