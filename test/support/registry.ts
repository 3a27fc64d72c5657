/** An OCI registry on loopback, which gives a token to one account. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export const PULL_SECRET = "robot:pull me";
const TOKEN = "a-token";

export async function startRegistry() {
  const contents = new Map();
  const server = createServer(({ url, headers: { authorization } }, response) => {
    if (url.startsWith("/token")) {
      const isKnown = authorization === `Basic ${btoa(PULL_SECRET)}`;
      return response.writeHead(isKnown ? 200 : 401).end(isKnown ? JSON.stringify({ token: TOKEN }) : "");
    }
    if (authorization !== `Bearer ${TOKEN}`)
      return response
        .writeHead(401, { "www-authenticate": `Bearer realm="http://${host}/token",service="test"` })
        .end();
    const content = contents.get(url.split("/").at(-1));
    response.writeHead(content ? 200 : 404).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;

  function add(content) {
    const digest = `sha256:${createHash("sha256").update(content).digest("hex")}`;
    contents.set(digest, content);
    return { digest };
  }

  return {
    host,
    contents,
    add,
    /** The manifest of one file. */
    artifact: (content) => ({ artifactType: "application/x-disk", layers: [add(content)] }),
    /** Gives its URL. */
    tag(name, manifest) {
      contents.set(name, JSON.stringify(manifest));
      return `oci://${host}/os/disk:${name}`;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
