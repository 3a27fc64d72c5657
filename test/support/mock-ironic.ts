/** Enough of Ironic and Keystone to import from. It pages by two, and its links name a host that is not there. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const CREATED = "2024-02-03T04:05:06.789000+00:00";
const PAGE = 2;

export const sourceObject = (fields = {}) => ({
  uuid: randomUUID(),
  created_at: CREATED,
  updated_at: null,
  links: [],
  ...fields,
});

export const sourceNode = (fields = {}) =>
  sourceObject({ driver: "fake-hardware", provision_state: "available", reservation: null, ...fields });

/**
 * `lists` holds each list by its path below the version, as in `nodes` or `nodes/UUID/bios`. What is not a list is
 * served as it is. With `password`, the user `mover` must sign in to its Keystone, or send that by Basic.
 */
export async function mockIronic(lists, { version = 115, password = undefined, tls = undefined } = {}) {
  const mock = { url: "", lists, requests: [] };
  const token = randomUUID();
  const basic = `Basic ${Buffer.from(`mover:${password}`).toString("base64")}`;

  async function answer(request): Promise<[number, unknown]> {
    const url = new URL(request.url, "http://behind-a-proxy.invalid");
    const { headers, method } = request;
    mock.requests.push({ method, path: url.pathname, headers });
    if (url.pathname === "/v3/auth/tokens") {
      if (JSON.parse(await text(request)).auth.identity.password.user.password !== password) return [401, {}];
      const endpoints = [{ interface: "public", url: `${mock.url}/v1` }];
      return [201, { token: { catalog: [{ type: "baremetal", endpoints }] } }];
    }
    if (password && headers["x-auth-token"] !== token && headers.authorization !== basic) return [401, {}];
    if (Number(headers["x-openstack-ironic-api-version"]?.slice(2)) > version) return [406, {}];
    const path = url.pathname.replace(/^\/v\d\/|\/detail$/g, "");
    const list = lists[path] ?? (path.endsWith("inventory") ? 404 : []);
    if (typeof list === "number") return [list, {}];
    if (!Array.isArray(list)) return [200, list];
    const from = Number(url.searchParams.get("marker"));
    const next = from + PAGE < list.length ? `${url.origin}${url.pathname}?marker=${from + PAGE}` : undefined;
    return [200, { [path.replace(/.*\//, "")]: list.slice(from, from + PAGE), next }];
  }

  async function serve(request, response) {
    const [status, body] = await answer(request);
    response.writeHead(status, {
      "X-OpenStack-Ironic-API-Maximum-Version": `1.${version}`,
      "X-Subject-Token": token,
    });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }

  const server = (tls ? createTlsServer(tls, serve) : createServer(serve)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  mock.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return mock;
}
