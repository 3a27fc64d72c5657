import * as v from "valibot";
import { expect, it } from "vitest";
import { destination, refusalOf, targetUrl } from "../../../src/webhooks/destinations.ts";

const ALLOWED = ["https://hooks.example/team", "https://*.apps.example", "http://lab.example:8080/"];

it.each([
  ["https://hooks.example/team", true],
  ["https://HOOKS.example:443/team/in?key=a%2Fb", true],
  ["https://a.b.apps.example/any", true],
  ["http://lab.example:8080/a%2Fb", true],
  ["https://hooks.example/teammate", false],
  ["https://hooks.example/team/../admin", false],
  ["https://hooks.example/team/%2e%2e/admin", false],
  ["https://hooks.example/team/..%2Fadmin", false],
  ["https://hooks.example/team/..;/admin", false],
  ["http://hooks.example/team", false],
  ["https://hooks.example:8443/team", false],
  ["https://hooks.example.other.example/team", false],
  ["https://apps.example/", false],
  ["https://otherapps.example/", false],
  ["http://lab.example/", false],
])("%s is allowed: %s", (url, isAllowed) => {
  expect(refusalOf(ALLOWED, [url]) === undefined).toBe(isAllowed);
});

it.each([
  "*",
  "https://*",
  "hooks.example",
  "ftp://a.example",
  "https://a.*.example",
  "https://a.example/?q=1",
])("%s is no destination", (text) => expect(v.is(destination, text)).toBe(false));

it.each(["https://user:word@a.example", "https://a.example/#part", "https://*.example", "file:///in", ""])(
  "%s is no webhook's URL",
  (text) => expect(v.is(targetUrl, text)).toBe(false),
);
