import assert from "node:assert/strict";
import { poll } from "./client.ts";

async function runJob(client, method, path, body = undefined) {
  const id = await client.json(method, path, body);
  await poll(async () => {
    const job = await client.json("GET", `/2/jobs/${id}`);
    assert.notEqual(job.status, "error", JSON.stringify(job.opresult));
    return job.status === "success";
  });
}

function createInstance(client, kept) {
  kept.instances = (kept.instances ?? 0) + 1;
  return runJob(client, "POST", "/2/instances", {
    __version__: 1,
    mode: "create",
    instance_name: `guest-${kept.instances}`,
    pnode: `node${1 + (kept.instances % 3)}`,
    os_type: "noop",
    disk_template: "diskless",
    disks: [],
    nics: [],
    beparams: { maxmem: 16, minmem: 16 },
    name_check: false,
    ip_check: false,
  });
}

/** This API always asks for a password, so all of these are authenticated. */
export const clusterWorkloads = [
  {
    name: "Tag job, from submit to success",
    runs: 50,
    polls: true,
    run: (client, _kept, at) => runJob(client, "PUT", `/2/tags?tag=tag-${at}`),
  },
  { name: "Create a diskless instance", runs: 25, polls: true, run: createInstance },
  { name: "Create instances, 8 clients", runs: 25, clients: 8, repeats: true, run: createInstance },
  {
    name: "List 50 instances in bulk",
    runs: 50,
    run: (client) => client.send("GET", "/2/instances?bulk=1"),
    check: (answer) => assert.equal(answer.json().filter(({ status }) => status === "running").length, 50),
  },
];
