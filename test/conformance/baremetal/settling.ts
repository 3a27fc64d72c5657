/** Waiting for a bare metal server's work, and clearing up after a scenario. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, at, type Request, type Server, succeeded } from "../differential/server.ts";
import { Abandoned } from "../differential/session.ts";

const POLL_MS = 10;
const PATIENCE_MS = 20_000;

const send = (server: Server, method: string, path: string, body?: unknown) =>
  server.send({ method, path, version: "latest", body });

async function waitUntil(server: Server, path: string, isAtRest: (body: unknown) => boolean): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await send(server, "GET", path);
    if (!succeeded(answer) || isAtRest(answer.body)) return;
    if (Date.now() > deadline)
      throw new Abandoned(`${server.url}${path} stays at ${JSON.stringify(answer.body)}`);
    await sleep(POLL_MS);
  }
}

const nodeIsAtRest = (node: unknown) =>
  at(node, "reservation") === null &&
  at(node, "target_power_state") === null &&
  !/ing$/.test(String(at(node, "provision_state")));

export async function settle(server: Server, { path }: Request, answer: Answer): Promise<void> {
  if (path.startsWith("/v1/allocations") && answer.status === 201) {
    const allocation = `/v1/allocations/${at(answer.body, "uuid")}`;
    await waitUntil(server, allocation, (body) => at(body, "state") !== "allocating");
  }
  if (answer.status !== 202) return;
  const node =
    /^\/v1\/(?:nodes|heartbeat)\/([^/?]+)/.exec(path)?.[1] ??
    at(answer.body, "node.uuid") ??
    at(answer.body, "uuid");
  await waitUntil(
    server,
    `/v1/nodes/${node}?fields=reservation,target_power_state,provision_state`,
    nodeIsAtRest,
  );
}

/** Ports, groups and volumes go with their node, and maintenance lifts most of the rules against deleting that. */
export async function clear(server: Server): Promise<void> {
  for (const collection of [
    "nodes",
    "allocations",
    "chassis",
    "deploy_templates",
    "runbooks",
    "inspection_rules",
  ]) {
    const { body } = await send(
      server,
      "GET",
      `/v1/${collection}?fields=uuid${collection === "nodes" ? "&include_children=true" : ""}`,
    );
    for (const each of [at(body, collection) ?? []].flat()) {
      const path = `/v1/${collection}/${at(each, "uuid")}`;
      if (succeeded(await send(server, "DELETE", path)) || collection !== "nodes") continue;
      await send(server, "PUT", `${path}/maintenance`, {});
      await send(server, "PATCH", path, [{ op: "add", path: "/protected", value: false }]);
      await send(server, "DELETE", path);
    }
  }
}
