import { expect, test } from "vitest";
import { Uplink } from "../../agent-bridge/uplink.ts";
import { NODE, serve } from "./core-fixtures.ts";

async function uplinkTo(answer) {
  const { url, requests } = await serve(answer);
  return { uplink: new Uplink({ url, token: "s3cret" }), requests };
}

test("reads every page of machines, and nothing while the ETag holds", async () => {
  const { uplink } = await uplinkTo(({ path, headers }) => {
    if (headers["if-none-match"] === '"1"') return { status: 304 };
    if (path.endsWith("?marker=a%26b")) return { json: { macs: ["second"], next: null } };
    return { headers: { etag: '"1"' }, json: { macs: ["first"], next: "a&b" } };
  });
  expect(await uplink.machines()).toEqual({ macs: ["first", "second"], etag: '"1"' });
  expect(await uplink.machines('"1"')).toBeUndefined();
});

test("relays with its own token and the true peer, whatever the caller sent", async () => {
  const { uplink, requests } = await uplinkTo(() => ({ status: 404 }));
  const headers = { Authorization: "x", "x-rackwire-peer": "x", "X-OpenStack-Ironic-API-Version": "1.68" };
  expect((await uplink.relay({ path: "/v1/lookup", peer: "::ffff:127.0.0.9", headers })).status).toBe(404);
  expect(requests[0].headers).toMatchObject({
    authorization: "Bearer s3cret",
    "x-rackwire-peer": "127.0.0.9",
    "x-openstack-ironic-api-version": "1.68",
  });
});

test("takes its token to no other origin", async () => {
  const other = await serve(() => ({}));
  const { uplink } = await uplinkTo(() => ({ status: 302, headers: { location: other.url } }));
  await expect(uplink.configDrive(NODE)).rejects.toThrow(/HTTP 302/);
  await expect(uplink.relay({ path: other.url, peer: "127.0.0.1" })).rejects.toMatchObject({
    kind: "refused",
  });
  expect(other.requests).toEqual([]);
});

test.each([
  [{ status: 401 }, /wrong or revoked/],
  [{ json: { type: "image" } }, /cannot read the control plane's answer/],
])("explains the answer %j", async (reply, expected) => {
  const { uplink } = await uplinkTo(() => reply);
  await expect(uplink.configDrive(NODE)).rejects.toThrow(expected);
});

test.each([429, 503])("takes HTTP %i for a passing outage", async (status) => {
  const { uplink } = await uplinkTo(() => ({ status }));
  await expect(uplink.configDrive(NODE)).rejects.toMatchObject({ kind: "unreachable" });
});

test("holds its own calls back for a Retry-After, but not a ramdisk's", async () => {
  const { uplink, requests } = await uplinkTo(() => ({ status: 503, headers: { "retry-after": "60" } }));
  await expect(uplink.report([])).rejects.toMatchObject({ kind: "unreachable" });
  const stopping = new AbortController();
  const held = uplink.configDrive(NODE, stopping.signal).catch(() => "stopped");
  for (const path of ["/", "/v1"]) (await uplink.relay({ path, peer: "127.0.0.9" })).discard();
  stopping.abort();
  expect([await held, requests.slice(1).map(({ path }) => path)]).toEqual(["stopped", ["/", "/v1"]]);
});
