/** `rackwire serve`, set up like the original that it is compared with. */
import { once } from "node:events";
import { join } from "node:path";
import { signedInAs, writeUsers } from "../../conformance/cluster/users.ts";
import { ADMIN_PASSWORD } from "../../conformance/sandbox.ts";
import { spawnLogged } from "../../lab/daemon.ts";
import { Client, signIn, untilAnswering } from "./client.ts";

const HTTP_URL = "http://127.0.0.1:8787";
const HTTPS_URL = "https://127.0.0.1:8788";

/** Resolves once it is ready, with a function that stops it. */
export async function serve(sandbox, programs, state, options) {
  const command = [process.execPath, join(programs, "rackwire.js"), "serve", "--state", sandbox.path(state)];
  const env = { RACKWIRE_ADMIN_PASSWORD: ADMIN_PASSWORD };
  const server = spawnLogged([...command, ...options], sandbox.path(`${state}.log`), env);
  const ended = once(server, "exit");
  const failed = ended.then(() => Promise.reject(new Error(`See ${sandbox.path(`${state}.log`)}.`)));
  await Promise.race([failed, untilAnswering(new Client(HTTP_URL), "/healthcheck")]);
  return () => server.kill("SIGTERM") && ended;
}

export async function startRackwire(sandbox, programs, { isRapi, headers }, northboundPort) {
  const remotes = [northboundPort, northboundPort + 1].map((port) => `tcp:127.0.0.1:${port}`);
  const ovn = northboundPort ? ["--ovn-nb", remotes[0], "--ovn-sb", remotes[1]] : [];
  const start = (...options) => serve(sandbox, programs, "rackwire", ["--no-demo", ...ovn, ...options]);
  if (isRapi) {
    await start("--rapi-users", writeUsers(sandbox).outside);
    return { client: new Client(HTTPS_URL, signedInAs("writer")) };
  }
  const stop = await start("--auth", "noauth");
  return {
    client: new Client(HTTP_URL, headers),
    northboundPort,
    async authenticated() {
      await stop();
      await start();
      return new Client(HTTP_URL, { ...headers, ...(await signIn(HTTP_URL, ADMIN_PASSWORD)) });
    },
  };
}
