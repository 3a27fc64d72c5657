/** Builds that do not finish, with the real mmdebstrap. The lab's own ramdisk is one that does. */
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launch } from "../../support/process.ts";

async function buildFrom(answer) {
  const target = mkdtempSync(join(tmpdir(), "rackwire-ramdisk-"));
  const mirror = createServer(answer).listen(0, "127.0.0.1");
  await once(mirror, "listening");
  onTestFinished(() => {
    mirror.close().closeAllConnections();
    rmSync(target, { recursive: true });
  });
  const url = `http://127.0.0.1:${mirror.address().port}/debian`;
  return { target, mirror, build: launch("rackwire", ["ramdisk", "build", target, "--mirror", url]) };
}

test("a build that fails shows the cause, and leaves nothing", async () => {
  const { target, build } = await buildFrom((_request, response) => response.writeHead(404).end());
  expect(await build.ended).toMatchObject({
    code: 1,
    stdout: "",
    output: expect.stringMatching(/404 +Not Found[\s\S]*rackwire: The build failed/),
  });
  expect(readdirSync(target)).toEqual([]);
});

test("a build that is interrupted leaves no file and no process", async () => {
  const { target, mirror, build } = await buildFrom(() => {});
  const [{ socket }] = await once(mirror, "request");
  const aptEnded = new Promise((resolve) => socket.on("close", resolve));
  await build.kill("SIGINT");
  await aptEnded;
  expect(await build.ended).toMatchObject({ code: 1, output: expect.stringContaining("was interrupted") });
  expect(readdirSync(target)).toEqual([]);
});
