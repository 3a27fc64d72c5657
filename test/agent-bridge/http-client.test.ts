import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { httpRequest } from "../../agent-bridge/http-client.ts";
import { createCertificate } from "../../agent-bridge/simulator/certificate.ts";
import { allowing, serve } from "./core-fixtures.ts";

const permit = async () => ["127.0.0.1"];
const request = (url, options = {}) => httpRequest({ url: new URL(url), permit, ...options });
const redirectTo = (location) => ({ status: 307, headers: { location } });

test("dials the address that was checked, after one lookup", async () => {
  const { port, requests } = await serve(() => ({ body: "image" }));
  const resolver = vi.fn(permit);
  const allow = allowing({ image_sources: ["127.0.0.1"] }, resolver);
  const response = await request(`http://images.test:${port}/a`, {
    permit: (url) => allow.imageAddresses(url),
  });
  expect(await text(response.body)).toBe("image");
  expect(resolver).toHaveBeenCalledTimes(1);
  expect(requests[0].headers.host).toBe(`images.test:${port}`);
});

test("checks each redirect against the allow-list", async () => {
  const unlisted = await serve(() => ({}));
  const listed = await serve(() => redirectTo(unlisted.url));
  const allow = allowing({ image_sources: [listed.url] });
  await expect(request(listed.url, { permit: (url) => allow.imageAddresses(url) })).rejects.toMatchObject({
    kind: "refused",
  });
  expect(unlisted.requests).toEqual([]);
});

test("keeps credentials within their origin, and bodies too", async () => {
  const other = await serve(() => ({}));
  const first = await serve(({ path }) => redirectTo(path === "/" ? `${first.url}/next` : other.url));
  await request(first.url.replace("//", "//me:p%40ss@"), { headers: { "X-Auth-Token": "t", Accept: "a/b" } });
  expect(first.requests[1].headers).toMatchObject({
    authorization: `Basic ${btoa("me:p@ss")}`,
    "x-auth-token": "t",
  });
  expect(Object.keys(other.requests[0].headers).sort()).toEqual([
    "accept",
    "connection",
    "host",
    "user-agent",
  ]);

  await expect(request(first.url, { method: "POST", body: "password" })).rejects.toThrow(/will not resend/);
  expect(other.requests).toHaveLength(1);
});

test("gives up on a redirect loop", async () => {
  const { url } = await serve(() => redirectTo("/"));
  await expect(request(url)).rejects.toThrow(/redirects in a loop/);
});

test("verifies TLS against the given CA and the URL's name, unless told not to", async () => {
  const tls = await createCertificate("server");
  const { url, port } = await serve(() => ({}), tls);
  const verify = { ca: tls.cert };
  await expect(request(url)).rejects.toThrow(/certificate that cannot be verified/);
  await expect(request(`https://other.test:${port}`, { verify })).rejects.toThrow(/ALTNAME/);
  expect((await request(url, { verify })).status).toBe(200);
  expect((await request(url, { verify: false })).status).toBe(200);
});

test("calls a silent server unreachable, before its answer or within it", async () => {
  const { url } = await serve(({ path }, response) => void (path === "/body" && response.write("part")));
  const silence = { kind: "unreachable", code: "ETIMEDOUT" };
  await expect(request(url, { timeoutMs: 50 })).rejects.toMatchObject(silence);
  await expect(
    request(`${url}/body`, { timeoutMs: 500 }).then(({ body }) => text(body)),
  ).rejects.toMatchObject(silence);
});

test("fails on a body that is cut short or too large", async () => {
  const cut = await serve((_request, response) => void response.write("part", () => response.destroy()));
  await expect(request(cut.url).then((response) => response.text())).rejects.toThrow(/cut the connection/);
  const large = await serve(() => ({ body: "12345" }));
  await expect((await request(large.url)).text(4)).rejects.toThrow(/over 4 bytes/);
});

test("closes the connection when its body is destroyed or its signal aborts", async () => {
  const closes = [];
  const { url } = await serve((_request, response) => {
    closes.push(once(response, "close"));
    response.write("part");
  });
  const { body } = await request(url);
  await once(body, "data");
  body.destroy();
  const controller = new AbortController();
  const reading = (await request(url, { signal: controller.signal })).text();
  controller.abort(new Error("enough"));
  await expect(reading).rejects.toThrow("enough");
  expect(await Promise.all(closes)).toHaveLength(2);
});
