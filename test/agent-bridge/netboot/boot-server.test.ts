import { request } from "node:http";
import { expect, test } from "vitest";
import { eventually } from "../core-fixtures.ts";
import { digest, MAC, NODE, serve, startSite } from "../provisioning-site.ts";

async function kernelUrl(site) {
  await site.command("netboot.set", { macs: [MAC] });
  return /^kernel (\S+)/m.exec(await (await site.get(`/boot/${MAC}`)).text())[1];
}

test("serves nothing to a peer outside the machine networks", async () => {
  const site = await startSite({ allow: { machine_networks: ["127.0.0.2"] } });
  for (const path of ["/boot.ipxe", `/boot/${MAC}`, "/v1/lookup"])
    expect((await site.get(path)).status).toBe(403);
  expect(site.plane.calls).toEqual([]);
});

test("says so when its port is taken", async () => {
  const listen = new URL((await serve()).url).host;
  await expect(startSite({ netboot: { listen } })).rejects.toThrow(/EADDRINUSE.*netboot.listen/);
});

test.each([
  ["bytes=4-6", 206, "ker", "bytes 4-6/10"],
  ["bytes=4-", 206, "kernel", "bytes 4-9/10"],
  ["bytes=-3", 206, "nel", "bytes 7-9/10"],
  ["bytes=8-99", 206, "el", "bytes 8-9/10"],
  ["bytes=10-", 416, "", "bytes */10"],
  ["bytes=0-1,4-5", 200, "the kernel", null],
])("answers the range %s", async (range, ...expected) => {
  const site = await startSite();
  const response = await site.get(await kernelUrl(site), { headers: { range } });
  expect([response.status, await response.text(), response.headers.get("content-range")]).toEqual(expected);
});

test("serves a file, and its size, only by its random name", async () => {
  const site = await startSite();
  const url = await kernelUrl(site);
  expect((await site.get(url, { method: "HEAD" })).headers.get("content-length")).toBe("10");
  for (const path of [
    "/files/",
    `${url}.json`,
    `/files/${digest("the kernel")}`,
    "/files/..%2fboot-targets.json",
  ]) {
    expect((await site.get(path)).status).toBe(404);
  }
});

test("relays a heartbeat with the bridge's token, the true peer and only the needed headers", async () => {
  const site = await startSite();
  const [path, version] = [`/v1/heartbeat/${NODE}`, "x-openstack-ironic-api-version"];
  site.plane.routes[path] = (response) =>
    response.writeHead(202, { [version]: "1.68", "set-cookie": "a=b" }).end();
  const headers = {
    [version]: "1.68",
    authorization: "Basic eA==",
    "x-rackwire-peer": "127.0.0.9",
    cookie: "c=d",
  };
  const response = await site.get(path, { method: "POST", headers, body: "{}" });
  expect([response.status, response.headers.get(version), response.headers.get("set-cookie")]).toEqual([
    202,
    "1.68",
    null,
  ]);
  expect(site.plane.calls).toMatchObject([
    {
      body: "{}",
      headers: { [version]: "1.68", authorization: "Bearer bridge-token", "x-rackwire-peer": "127.0.0.1" },
    },
  ]);
  expect(site.plane.calls[0].headers.cookie).toBeUndefined();
});

test.each([
  ["GET", "/v1/nodes", 404],
  ["GET", "/rackwire/v1/uplink/machines", 404],
  ["GET", "//v1/lookup", 404],
  ["POST", "/v1/lookup", 404],
  ["POST", "/v1/heartbeat/..%2fnodes", 404],
  ["POST", `/v1/heartbeat/${NODE}`, 413],
])("does not relay %s %s", async (method, path, status) => {
  const site = await startSite();
  const body = method === "POST" ? "x".repeat(70_000) : undefined;
  expect((await site.get(path, { method, body })).status).toBe(status);
  expect(site.plane.calls).toEqual([]);
});

test("passes on a refusal, and answers 503 for a redirect or a control plane that is away", async () => {
  const site = await startSite();
  site.plane.routes["/"] = (response) => response.writeHead(302, { location: site.origin.url }).end();
  expect((await site.get(`/v1/lookup?addresses=${MAC}`)).status).toBe(404);
  expect(site.plane.calls[0].search).toBe(`?addresses=${MAC}`);
  expect((await site.get("/")).status).toBe(503);
  site.plane.stop();
  expect((await site.get("/v1")).status).toBe(503);
});

test("gives the last list of versions while the control plane is busy or away", async () => {
  const site = await startSite();
  const versions = async () => (await site.get("/")).text();
  site.plane.routes["/"] = (response) => response.writeHead(200).end("the versions");
  expect(await versions()).toBe("the versions");
  site.plane.routes["/"] = (response) => response.writeHead(503, { "retry-after": "1" }).end();
  expect(await versions()).toBe("the versions");
  site.plane.stop();
  expect(await versions()).toBe("the versions");
});

test("holds only so many ramdisks' calls, and passes on the control plane's Retry-After", async () => {
  const site = await startSite();
  site.plane.routes["/v1"] = (response) => response.writeHead(503, { "retry-after": "7" }).end();
  const retryAfter = async () => (await site.get("/v1")).headers.get("retry-after");
  const headers = { "content-length": 4 * 2 ** 20 };
  const uploads = Array.from({ length: 64 }, () =>
    request(`${site.url}/v1/continue_inspection`, { method: "POST", headers }).on("error", () => {}),
  );
  for (const upload of uploads) upload.write("{");
  await expect.poll(retryAfter, eventually).toBe("2");
  for (const upload of uploads) upload.destroy();
  await expect.poll(retryAfter, eventually).toBe("7");
});
