import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeSimulatedLoaders } from "../../../agent-bridge/simulator/loaders.ts";
import { failure, startSite, temporaryDirectory } from "../provisioning-site.ts";

const linux = { type: "linux", firmware: { bootMode: "uefi", arm: false } };

async function start() {
  const site = await startSite({
    netboot: { loader_directory: writeSimulatedLoaders(temporaryDirectory()) },
  });
  const attach = (more = {}) =>
    site.command("medium.attach", { drive: "cdrom", agent: true, content: linux, ...more });
  return { site, attach, kept: () => readdirSync(join(site.state, "media")) };
}

test("a medium outlasts a restart, gives way to the next, and goes when it is detached", async () => {
  const { site, attach, kept } = await start();
  await attach();
  await attach({ token: "sesame" });
  await site.restart();
  const [old, url] = site.inserted;
  expect((await site.get(old)).status).toBe(404);
  expect(await (await site.get(url)).text()).toContain("ipa-agent-token=sesame");
  expect(site.reports.map(({ stage }) => stage)).toEqual(["medium", "kernel", "ramdisk"]);
  expect(kept()).toHaveLength(2);

  await site.command("medium.detach", { drives: ["cdrom"] });
  expect([(await site.get(url)).status, kept()]).toEqual([404, []]);
});

test("a node cannot send its BMC, or the token's URL, to a server that is not allowed", async () => {
  const { site, attach, kept } = await start();
  const elsewhere = "http://127.0.0.2:9";
  for (const more of [
    { baseUrl: elsewhere },
    { content: { type: "iso", url: `${elsewhere}/a.iso`, direct: true } },
  ])
    await expect(attach(more)).rejects.toMatchObject(failure("refused", /image_sources/));
  expect([site.inserted, kept()]).toEqual([[], []]);
});
