import { once } from "node:events";
import { Client, untilAnswering } from "./client.ts";

/** Serves a Python application with uWSGI, as OpenStack is deployed. Gives a function that stops it. */
export async function startWsgi(sandbox, name, module, port, options) {
  const server = sandbox.spawn(name, [
    "uwsgi",
    "--plugins=python3",
    `--module=${module}`,
    `--http-socket=127.0.0.1:${port}`,
    // multiprocessing starts sys.executable, which must not be uWSGI.
    "--py-sys-executable=/usr/bin/python3",
    // It closes each connection, and does not say so by itself.
    "--add-header=Connection: close",
    "--buffer-size=65535",
    ...["--master", "--lazy-apps", "--need-app", "--enable-threads", "--thunder-lock", "--disable-logging"],
    ...options,
  ]);
  const ended = once(server, "exit");
  const failed = ended.then(() => Promise.reject(new Error(`See ${sandbox.path(`${name}.log`)}.`)));
  await Promise.race([failed, untilAnswering(new Client(`http://127.0.0.1:${port}`), "/")]);
  return () => server.kill("SIGINT") && ended;
}
