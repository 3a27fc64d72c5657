import { expect, onTestFinished, test } from "vitest";
import { PULL_SECRET, startRegistry } from "../../support/registry.ts";
import { failure, sha256Of, startSite } from "../provisioning-site.ts";

async function start(image_sources = ["127.0.0.1"]) {
  const registry = await startRegistry();
  onTestFinished(registry.stop);
  const site = await startSite({
    allow: { image_sources },
    netboot: { plain_http_registries: [registry.host] },
  });
  const pull = (url, more = {}, checksum = undefined) =>
    site.command("image.cache", { image: { url, checksum, pull: { secret: PULL_SECRET, ...more } } });
  return { registry, site, pull };
}

test("an index gives the disk of the node's architecture, raw before qcow2", async () => {
  const { registry, pull } = await start();
  const entry = (architecture, disktype, bytes) => ({
    ...registry.add(JSON.stringify({ layers: [registry.add("x".repeat(bytes))] })),
    platform: { architecture },
    annotations: { disktype },
  });
  const url = registry.tag("all", {
    manifests: [entry("amd64", "qemu", 1), entry("arm64", "raw", 2), entry("amd64", "raw", 3)],
  });
  expect(await pull(url, { architecture: "x86_64" })).toMatchObject({ bytes: 3 });
  expect(await pull(url, { architecture: "aarch64" })).toMatchObject({ bytes: 2 });
  await expect(pull(url, { architecture: "s390x" })).rejects.toMatchObject(failure("refused", /for s390x/));
});

test("a cached file goes only to those who may pull it, and no log has the secret", async () => {
  const { registry, site, pull } = await start();
  const url = registry.tag("one", registry.artifact("a disk"));
  await pull(url, { secret: btoa(PULL_SECRET) });
  for (const secret of [undefined, "robot:wrong"])
    await expect(pull(url, { secret })).rejects.toMatchObject(failure("denied", /image_pull_secret/));
  expect(site.lines.join()).not.toMatch(/pull me|a-token/);
});

test("a file, a manifest or a checksum that does not match is refused", async () => {
  const { registry, pull } = await start();
  const manifest = registry.artifact("a disk");
  const url = registry.tag("one", manifest);
  await expect(pull(url, {}, sha256Of("another"))).rejects.toMatchObject(failure("failed", /wrong sha256/));

  const { digest } = registry.add(JSON.stringify(manifest));
  registry.contents.set(digest, "{}");
  await expect(pull(url.replace(":one", `@${digest}`))).rejects.toMatchObject(
    failure("failed", /not match its digest/),
  );

  const forged = registry.artifact("a second disk");
  registry.contents.set(forged.layers[0].digest, "something else");
  await expect(pull(registry.tag("two", forged))).rejects.toMatchObject(failure("failed", /wrong sha256/));
});

test("a container, a malformed name and a registry outside the allow-list are refused", async () => {
  const { registry, pull } = await start();
  const container = registry.tag("app", { layers: [registry.add("a tarball")] });
  await expect(pull(container)).rejects.toMatchObject(failure("refused", /container image/));
  await expect(pull(`oci://${registry.host}/os/../x`)).rejects.toMatchObject(
    failure("refused", /must be given as/),
  );
  await expect((await start([])).pull(container)).rejects.toMatchObject(failure("refused", /image_sources/));
});
