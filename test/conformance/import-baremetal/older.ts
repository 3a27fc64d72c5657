import { once } from "node:events";
import { createServer } from "node:http";

const VERSION = "x-openstack-ironic-api-version";

/** A front that makes the real Ironic pass for the release whose newest microversion that was. Gives its URL. */
export async function olderIronic(url: string, newest: number): Promise<string> {
  const front = createServer(async (request, response) => {
    const asked = String(request.headers[VERSION] ?? "1.1");
    if (request.method !== "GET" || Number(asked.slice(2)) > newest) return response.writeHead(406).end();
    const answer = await fetch(url + request.url, { headers: { [VERSION]: asked, Connection: "close" } });
    response.writeHead(answer.status, { "X-OpenStack-Ironic-API-Maximum-Version": `1.${newest}` });
    return response.end(await answer.text());
  }).listen(0, "127.0.0.1");
  await once(front, "listening");
  return `http://127.0.0.1:${Object(front.address()).port}`;
}
