import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { failure, MAC, newRun, startSite } from "../provisioning-site.ts";

const script = async (site, mac = MAC) => (await site.get(`/boot/${mac}`)).text();
const loaded = async (site, command) => {
  const url = new RegExp(`^${command} .*?(http:\\S+)`, "m").exec(await script(site))[1];
  return (await site.get(url)).text();
};

test("a target boots the agent from the bridge, under any spelling of each of its addresses", async () => {
  const site = await startSite({ netboot: { kernel_arguments: "console=ttyS0" } });
  await site.command("netboot.set", { macs: [MAC, "52:54:00:00:00:AB"], kernelArguments: "%default% quiet" });
  const text = await script(site);
  expect(text).toContain(` ipa-api-url=${site.url} console=ttyS0 quiet || goto retry\n`);
  expect(text).toMatch(/^kernel \S+ initrd=ramdisk BOOTIF=01-.*\ninitrd --name ramdisk /m);
  expect(await script(site, "52-54-00-00-00-ab")).toBe(text);
  expect(await script(site, encodeURIComponent(MAC))).toBe(text);
  expect([await loaded(site, "kernel"), await loaded(site, "initrd")]).toEqual(["the kernel", "the ramdisk"]);
  expect(await script(site, "52:54:00:00:00:02")).toMatch(/^#!ipxe\necho .*\nexit 1\n$/);
});

test("setting and clearing both survive a restart", async () => {
  const site = await startSite();
  await site.command("netboot.set", { macs: [MAC] });
  await site.restart();
  expect(await loaded(site, "kernel")).toBe("the kernel");
  await site.command("netboot.clear", {});
  await site.restart();
  expect(await script(site)).not.toContain("kernel");
});

test("an address that moves to another node leaves no old target behind", async () => {
  const site = await startSite();
  const successor = newRun({ node: randomUUID() });
  await site.command("netboot.set", { macs: [MAC] });
  await site.command("netboot.set", { macs: [MAC] }, successor);
  await site.command("netboot.clear", {}, successor);
  expect(await script(site)).not.toContain("kernel");
});

test("a clear wins over an earlier set that was still downloading", async () => {
  const site = await startSite();
  let answer = null;
  site.origin.routes["/os/ramdisk"] = (response) => (answer = response);
  const set = site.command("netboot.set", { macs: [MAC] });
  await vi.waitUntil(() => answer);
  await site.command("netboot.clear", {});
  answer.end("late");
  await expect(set).rejects.toMatchObject(failure("failed", /later command/));
  expect(await script(site)).not.toContain("kernel");
});

test("a kernel is fetched again once it changes, and outlasts its server", async () => {
  const site = await startSite();
  await site.command("netboot.set", { macs: [MAC] });
  const first = await script(site);
  await site.command("netboot.set", { macs: [MAC] });
  expect(await script(site)).toBe(first);
  site.origin.routes["/os/kernel"] = "a newer kernel";
  await site.command("netboot.set", { macs: [MAC] });
  site.origin.stop();
  await site.command("netboot.set", { macs: [MAC] });
  expect(await loaded(site, "kernel")).toBe("a newer kernel");
});

test.each([
  "a\nshell",
  "a\rb",
  "a\tb",
  "a || shell",
  "a && shell",
  "; shell",
  "a #b",
  "a\\",
  "x=$" + "{ip}",
  "ipa-api-url=x",
  "x".repeat(2000),
])("refuses the kernel arguments %j", async (kernelArguments) => {
  const site = await startSite();
  await expect(site.command("netboot.set", { macs: [MAC], kernelArguments })).rejects.toMatchObject(
    failure("refused", /^The kernel arguments must/),
  );
  expect(await script(site)).not.toContain("kernel");
});

test("keeps harmless punctuation in kernel arguments as it is", async () => {
  const site = await startSite();
  const kernelArguments = 'sshkey="ssh-ed25519 AAAA+/=" rootpwd="$6$a$&b" ds=nocloud;s=x#y';
  await site.command("netboot.set", { macs: [MAC], kernelArguments });
  expect(await script(site)).toContain(` ${kernelArguments} || goto`);
});

test("says what is missing when there is no agent or no address", async () => {
  const site = await startSite({ netboot: { kernel: undefined, ramdisk: undefined } });
  await expect(site.command("netboot.set", { macs: [MAC] })).rejects.toThrow(/deploy_kernel/);
  await expect(site.command("netboot.set", { macs: ["x\ny"] })).rejects.toThrow(/Create a port/);
});
