/** Serves the console's files. They hold no data: the page signs in and calls the public APIs. */
import type { Env } from "../env.ts";
import { notFound } from "../errors.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import type { Api, OpenCall } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";
import { contentSecurityPolicy, SECURITY_HEADERS } from "./headers.ts";

const FILE_NAME = /^\w[\w.-]*$/;

const fetchAsset = ({ env, url }: OpenCall, path: string) => env.ASSETS.fetch(new URL(path, url));

function signInKind(env: Env): string {
  if (env.RACKWIRE_AUTH === "noauth") return "none";
  return env.RACKWIRE_KEYSTONE_URL ? "token" : "password";
}

/** Every path gets the one page, whose router reads the rest. */
async function page(call: OpenCall): Promise<Response> {
  const asset = await fetchAsset(call, "/index.html");
  if (!asset.ok) throw notFound("This build has no console. Make one with: npm run build");
  const nonce = crypto.randomUUID();
  const html = (await asset.text()).replace("%NONCE%", nonce).replace("%SIGN_IN%", signInKind(call.env));
  return new Response(html, {
    headers: {
      ...SECURITY_HEADERS,
      "Content-Security-Policy": contentSecurityPolicy(nonce),
      "Content-Type": "text/html; charset=utf-8",
      "Cache-Control": "no-store",
    },
  });
}

async function file(call: OpenCall): Promise<Response> {
  const name = call.param("file");
  const asset = FILE_NAME.test(name) ? await fetchAsset(call, `/assets/${name}`) : undefined;
  if (!asset?.ok) throw notFound("The console has no such file.");
  return new Response(asset.body, {
    headers: {
      ...SECURITY_HEADERS,
      "Content-Type": asset.headers.get("Content-Type") ?? "application/octet-stream",
      // Its name holds its hash.
      "Cache-Control": "public, max-age=31536000, immutable",
    },
  });
}

export const consoleApi: Api = {
  roots: ["/console"],
  routes: [
    { method: "GET", path: "/console", open: "public", handle: page },
    { method: "GET", path: "/console/assets/:file", open: "public", handle: file },
    { method: "GET", path: "/console/:page{.+}", open: "public", handle: page },
  ],
  rules: defineRules([]),
  errorBody: ownErrorBody,
};
