/** Takes the cluster API's routes to a success. A job is answered with its id however it then ends. */
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { clusterOf, creation } from "../../support/cluster.ts";
import { ADMIN_PASSWORD, basic } from "../../support/rackwire.ts";

const { __version__, ...several } = creation("several");

/** By the path's last word, or by the whole of it. */
const BODIES = {
  "/2/instances": creation("other"),
  "/2/instances-multi-alloc": { instances: [several] },
  "/2/groups": { name: "other" },
  "/2/networks": { network_name: "other", network: "192.0.2.0/24" },
  "/2/modify": { beparams: { vcpus: 2 } },
  "replace-disks": { mode: "replace_auto" },
  grow: { amount: 1 },
  rename: { new_name: "renamed" },
  "assign-nodes": { nodes: ["node1"] },
  evacuate: { mode: "all" },
  connect: { group_name: "default", network_mode: "bridged", network_link: "br0" },
  disconnect: { group_name: "default" },
  role: "regular",
  export: { destination: "node1" },
  reinstall: { os: "noop", start: false },
  filters: { predicates: [["jobid", ["<", "id", 0]]], action: ["RATE_LIMIT", 2] },
  ":uuid": { priority: 1, reason: [["source", "why", 0]] },
  ":resource": { fields: ["name", "mfree", "nothing"], qfilter: ["=", "name", "node1"] },
};
const QUERIES = {
  "storage/modify": "name=x&storage_type=lvm-pv&allocatable=1",
  "storage/repair": "name=x&storage_type=lvm-vg",
  "prepare-export": "mode=local",
  reboot: "type=soft",
  tags: "tag=one&tag=two",
};

/** Makes what the fixtures' paths name. */
export async function fillCluster(rackwire) {
  const cluster = clusterOf(rackwire);
  await cluster.create("none", { nics: [{}], tags: ["red"] });
  await cluster.run("POST", "/2/networks", { name: "none", network: "198.51.100.0/24" });
  await cluster.run("PUT", "/2/networks/none/connect", BODIES.connect);
  const rule = await rackwire.ok("POST", "/2/filters", BODIES.filters);
  await rackwire.ok("GET", "/2/nodes/node1/storage?output_fields=name");
  await rackwire.ok("GET", `/2/filters/${rule}`);
  await rackwire.ok("GET", "/2/query/node?fields=name,mfree");
  for (const list of ["instances", "nodes", "groups", "networks", "jobs", "filters"])
    await rackwire.ok("GET", `/2/${list}?bulk=1`);
}

/** `fetch` sends no body with a GET. */
export async function getWithBody(rackwire, path, body) {
  const sent = JSON.stringify(body);
  const headers = {
    ...basic("admin", ADMIN_PASSWORD),
    "Content-Type": "application/json",
    "Content-Length": sent.length,
  };
  const [answer] = await once(request(rackwire.url + path, { headers }).end(sent), "response");
  return { status: answer.statusCode, headers: new Headers(answer.headers), text: await text(answer) };
}

export async function writeCluster(rackwire, fixtures, routes) {
  for (const route of routes) {
    const { method, path, describe } = route;
    const query = Object.entries(QUERIES).find(([end]) => path.endsWith(end))?.[1];
    const search = [query, (describe || path.endsWith("reinstall")) && "dry-run=1"].filter(Boolean).join("&");
    const body = method === "DELETE" ? undefined : (BODIES[path] ?? BODIES[path.split("/").at(-1)]);
    const filled = fixtures.requestFor(route).path;
    await rackwire.request(method, `${filled}?${search}`, body && JSON.stringify(body));
  }
}
