import { join } from "node:path";
import { beforeAll, expect, inject, test } from "vitest";
import { buildConsole } from "../../../scripts/console-bundle.js";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire(["--no-bridge"]);
const get = (path, headers = {}, method = "GET") =>
  fetch(rackwire.url + path, { method, redirect: "manual", headers: { Connection: "close", ...headers } });
const policyOf = (answer) =>
  Object.fromEntries(
    answer.headers
      .get("Content-Security-Policy")
      .split("; ")
      .map((part) => part.split(/ (.*)/)),
  );

// The server tests' build leaves it out, and the server reads it when asked.
beforeAll(() => buildConsole(join(inject("buildDirectory"), "console")));

test("the banner says where the console is", () => {
  expect(rackwire.process.output()).toContain(`Console         ${rackwire.url}/console\n`);
});

test.each([
  "/console",
  "/console/",
  "/console/machines/sim-1?tab=ports",
  "/console/guests/web.example.com",
  "/console/guests/a.json",
])("%s is the page, for anyone, and is never stored", async (path) => {
  const answer = await get(path);
  expect(answer.status).toBe(200);
  expect(answer.headers.get("Content-Type")).toBe("text/html; charset=utf-8");
  expect(answer.headers.get("Cache-Control")).toBe("no-store");
  expect(await answer.text()).toContain('<meta name="sign-in" content="password">');
});

test("the page may run only its own files, and cannot be framed", async () => {
  const answer = await get("/console");
  const [, nonce] = /nonce="([^"]{20,})"/.exec(await answer.text());
  expect(policyOf(answer)).toEqual({
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": `'self' 'nonce-${nonce}'`,
    "img-src": "'self' data:",
    "font-src": "'self'",
    "connect-src": "'self'",
    "base-uri": "'none'",
    "form-action": "'none'",
    "frame-ancestors": "'none'",
  });
  expect(Object.fromEntries(answer.headers)).toMatchObject({
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
  });
  expect(await (await get("/console")).text()).not.toContain(nonce);
});

test("each file that the page names is cached for ever, under its own type", async () => {
  const types = { js: "text/javascript", css: "text/css", svg: "image/svg+xml" };
  const named = [...(await (await get("/console")).text()).matchAll(/(?:src|href)="([^"]+\.(\w+))"/g)];
  expect(new Set(named.map(([, , extension]) => extension))).toEqual(new Set(Object.keys(types)));
  for (const [, path, extension] of named) {
    const answer = await get(path);
    expect(path).toMatch(/^\/console\/assets\/.+-[A-Z0-9]{8}\./);
    expect(answer.headers.get("Content-Type")).toContain(types[extension]);
    expect(answer.headers.get("Cache-Control")).toBe("public, max-age=31536000, immutable");
    expect(answer.headers.get("X-Content-Type-Options")).toBe("nosniff");
    expect(await answer.text()).not.toMatch(/xterm-viewport"|RFB 00/);
  }
});

test.each(["main-GONE1234.js", "..%2Findex.html", "..%2F..%2Fworker.js", "%00.js"])(
  "the file %s is not found, and that is not cached",
  async (name) => {
    const answer = await get(`/console/assets/${name}`);
    expect(answer.status).toBe(404);
    expect(answer.headers.get("Cache-Control") ?? "").not.toContain("max-age");
    expect((await answer.json()).error.message).toBe("The console has no such file.");
  },
);

test("only GET and HEAD are served", async () => {
  expect((await get("/console", {}, "HEAD")).status).toBe(200);
  expect((await get("/console/machines", {}, "POST")).status).toBe(405);
});

test("the bare address sends a browser to the console", async () => {
  const answer = await get("/", {
    Accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
  });
  expect([answer.status, answer.headers.get("Location")]).toEqual([302, "/console"]);
});

test.each([
  ["/", "*/*"],
  ["/", "application/json, text/html"],
  ["/", "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"],
  ["/", "text/html, image/gif, image/jpeg, */*; q=0.2"],
  ["/baremetal", "text/html"],
])("%s still gives the versions to a client that accepts %s", async (path, Accept) => {
  expect((await (await get(path, { Accept })).json()).default_version.id).toBe("v1");
});
