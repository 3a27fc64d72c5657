/** Peers that are slow on purpose. */
import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A POST that stays in flight, since it keeps back its last byte until `finish`, which gives the status. */
export function stalledPost(url, headers, body, localAddress = undefined) {
  const text = JSON.stringify(body);
  const sent = request(url, {
    method: "POST",
    agent: false,
    localAddress,
    headers: { ...headers, "Content-Type": "application/json", "Content-Length": text.length },
  });
  const status = new Promise((resolve) =>
    sent.on("error", () => resolve(0)).on("response", (answer) => resolve(answer.resume().statusCode)),
  );
  sent.write(text.slice(0, -1));
  onTestFinished(() => void sent.destroy());
  return { hangUp: () => sent.destroy(), finish: () => sent.end(text.slice(-1)) && status };
}

/** A way to a loopback server, over which its client can stop reading while it goes on writing. */
export async function deafening(url) {
  const pairs = [];
  const server = createServer((near) => {
    const far = connect(new URL(url).port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far).pipe(near);
    pairs.push({ near, far });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const { near, far } of pairs) for (const socket of [near, far]) socket.destroy();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stopReading: () => pairs.map(({ near, far }) => far.unpipe(near)),
    readAgain: () => pairs.map(({ near, far }) => far.pipe(near)),
    bytesRead: () => pairs.reduce((sum, { far }) => sum + far.bytesRead, 0),
  };
}
