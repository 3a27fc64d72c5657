/**
 * Spoils a good request to every route of the cluster API, and follows each job to its end on real bridges.
 * `FUZZ_SEED` and `FUZZ_ROUNDS` ask for other and more cases.
 */
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { beforeAll, expect, test } from "vitest";
import { clusterApi } from "../../../src/cluster/api.ts";
import { opcodeFor } from "../../../src/cluster/catalogue.ts";
import { parseOrKeep } from "../../conformance/differential/server.ts";
import { Random } from "../../conformance/random.ts";
import { clusterOf, creation, isGanetiRefusal } from "../../support/cluster.ts";
import { damage, toText } from "../../support/damage.ts";
import { ADMIN, SYSTEM, signIn } from "../../support/identity.ts";
import { useOsHosts } from "../../support/os-hosts.ts";
import { useRackwire } from "../../support/rackwire.ts";

const { FUZZ_SEED = "1", FUZZ_ROUNDS = "1" } = process.env;
const ROUNDS = Number(FUZZ_ROUNDS);
const FOR_ALL = ["query", "query", "segment", "header"];
const FOR_BODIES = ["body", "field", "field"];
const PARAMETERS_A_ROUND = 4;
const QUERY_WORDS = ["bulk", "dry-run", "force", "reason", "fields", "tag", "mode", "os", "static", "type"];

const rackwire = useRackwire(["--no-bridge"]);
const definitions = { scripted: { "parameters.list": "note Any text" } };
const { hosts } = useOsHosts(rackwire, { one: definitions, two: definitions });
const { get, ended, run, job, create } = clusterOf(rackwire);

/** The hosts' folders are in this one. Whatever obeys one of these texts leaves `escaped` in it. */
const sandbox = dirname(hosts[0].path());
const ESCAPES = [
  ...["../escaped", "../../escaped", "a/../../escaped", "/srv/files/../escaped", `${sandbox}/escaped`],
  ...[`$(touch ${sandbox}/escaped)`, `a; touch ${sandbox}/escaped`, `'\`touch ${sandbox}/escaped\`'`],
];

const instance = (more = {}) => ({
  os_type: "scripted",
  osparams: { note: "a" },
  disk_template: "file",
  disks: [{ size: 4, name: "root", mode: "rw" }],
  nics: [{ mode: "bridged", link: "br0", vlan: "", ip: "10.2.0.9", mac: "generate", name: "front" }],
  beparams: { maxmem: 128, vcpus: 1 },
  tags: ["a"],
  pnode: "one",
  start: false,
  ...more,
});
const newName = () => `n${randomUUID()}`;
const named = (make) => async () => {
  const name = newName();
  await make(name);
  return name;
};
const POLICY = {
  minmax: [{ min: { "memory-size": 1 }, max: { "memory-size": 4096 } }],
  std: { "nic-count": 1 },
  "vcpu-ratio": 4,
  "disk-templates": ["diskless", "file"],
};
const HOST_PARAMETERS = { ndparams: { spindle_count: 2 }, hv_state: { fake: { mem_node: 1 } } };
const RULE = {
  priority: 1,
  predicates: [["jobid", ["<", "id", 0]]],
  action: "CONTINUE",
  reason: [["a", "b", 1]],
};
const CONNECTION = { group_name: "default", network_mode: "bridged", network_link: "br0" };

/** What a path names, by its second segment. */
const SUBJECTS = {
  instances: named((name) => create(name, instance({ nics: [{}] }))),
  groups: named((name) => run("POST", "/2/groups", { name })),
  networks: named((name) => run("POST", "/2/networks", { name, network: "10.1.0.0/24" })),
  filters: () => randomUUID(),
  nodes: () => "two",
  jobs: () => rackwire.ok("PUT", "/2/redistribute-config"),
  query: (random) => random.pick(["instance", "node", "group", "network", "job"]),
};

/** A text is a query, and anything else a body. */
const REQUESTS = {
  "PUT /2/modify": {
    ...HOST_PARAMETERS,
    beparams: { vcpus: 1 },
    hvparams: { kvm: { cpu_type: "host" } },
    os_hvp: { scripted: { kvm: { acpi: true } } },
    nicparams: { link: "br0" },
    osparams: { scripted: { note: "a" } },
    osparams_private_cluster: { other: { note: "a" } },
    diskparams: { drbd: { protocol: "C" } },
    ipolicy: { "vcpu-ratio": 4 },
    hidden_os: [["add", "a"]],
  },
  "POST /2/instances": () => creation(newName(), instance()),
  "POST /2/instances-multi-alloc": () => {
    const { __version__, ...params } = creation(newName(), instance({ pnode: undefined }));
    return { instances: [params], iallocator: "hail" };
  },
  "PUT /2/instances/:name/modify": {
    nics: [["modify", 0, { link: "br1", ip: "10.2.0.8" }]],
    disks: [["modify", 0, { name: "data", mode: "ro" }]],
    beparams: { vcpus: 2 },
    osparams: { note: "b" },
  },
  "POST /2/instances/:name/reinstall": { os: "scripted", start: false, osparams: { note: "b" } },
  "PUT /2/instances/:name/rename": () => ({ new_name: newName() }),
  "PUT /2/instances/:name/export": { destination: "two" },
  "PUT /2/instances/:name/prepare-export": "mode=local",
  "POST /2/instances/:name/disk/:disk/grow": { amount: 4 },
  "POST /2/instances/:name/recreate-disks": { disks: [[0, { size: 8 }]], nodes: ["two"] },
  "POST /2/instances/:name/replace-disks": { mode: "replace_on_primary", disks: [0] },
  "POST /2/groups": () => ({ group_name: newName(), ...HOST_PARAMETERS }),
  "PUT /2/groups/:name/modify": {
    ...HOST_PARAMETERS,
    ipolicy: POLICY,
    diskparams: { plain: { stripes: 2 } },
  },
  "PUT /2/groups/:name/rename": () => ({ new_name: newName() }),
  "PUT /2/groups/:name/assign-nodes": { nodes: ["two"] },
  "POST /2/networks": () => ({
    network_name: newName(),
    network: "10.3.0.0/24",
    gateway: "10.3.0.1",
    network6: "2001:db8::/64",
    add_reserved_ips: ["10.3.0.2"],
  }),
  "PUT /2/networks/:name/modify": {
    gateway: "10.1.0.1",
    add_reserved_ips: ["10.1.0.2"],
    mac_prefix: "aa:00:01",
  },
  "PUT /2/networks/:name/rename": () => ({ new_name: newName() }),
  "PUT /2/networks/:name/connect": CONNECTION,
  "PUT /2/networks/:name/disconnect": { group_name: "default" },
  "PUT /2/nodes/:name/role": { toJSON: () => "regular" },
  "POST /2/nodes/:name/modify": HOST_PARAMETERS,
  "POST /2/nodes/:name/evacuate": { mode: "all", iallocator: "hail" },
  "GET /2/nodes/:name/storage": "storage_type=file&output_fields=name",
  "PUT /2/nodes/:name/storage/modify": "storage_type=lvm-pv&name=a&allocatable=1",
  "PUT /2/nodes/:name/storage/repair": "storage_type=lvm-vg&name=a",
  "POST /2/filters": RULE,
  "PUT /2/filters/:uuid": RULE,
  "GET /2/query/:resource": "fields=name,id",
  "PUT /2/query/:resource": (resource) => {
    const key = resource === "job" ? "status" : "name";
    return { fields: [key], qfilter: ["|", ["=~", key, "a"], ["!", ["<", key, "a"]], ["=", key, "b"]] };
  },
};

let auth;
beforeAll(async () => {
  auth = await signIn(rackwire, ADMIN, SYSTEM);
});

function goodRequest({ method, path }, subject) {
  const entry =
    REQUESTS[`${method} ${path}`] ?? (path.endsWith("/tags") && method !== "GET" ? "tag=a" : undefined);
  const given = typeof entry === "function" ? entry(subject) : entry;
  const filled = path.replace(":disk", "0").replace(/:\w+/, subject);
  const headers = { "Content-Type": "application/json", ...auth };
  if (typeof given === "string") return { path: `${filled}?${given}`, headers };
  return { path: filled, body: parseOrKeep(JSON.stringify(given)), headers };
}

/** Gives the answer, with the job that it names and those that that one has submitted, once they have ended. */
async function send(route, { path, body, headers }) {
  const response = await fetch(rackwire.url + path, { method: route.method, headers, body });
  const answer = parseOrKeep(await response.text());
  const namesJob = response.ok && /^\d+$/.test(answer) && path.startsWith("/2/");
  const jobs = namesJob ? [await ended(answer)] : [];
  for (const [, id] of jobs[0]?.opresult[0]?.jobs?.filter(([isQueued]) => isQueued) ?? [])
    jobs.push(await ended(id));
  return { status: response.status, answer, jobs };
}

function isWrong({ status, answer, jobs }) {
  if (isGanetiRefusal(status, answer)) return false;
  if (status >= 400) return status >= 500 || String(Object.keys(answer)) !== "code,message,explain";
  return /unexpected|invalid arguments|Cleaning up failed/.test(
    JSON.stringify(jobs.map((each) => each.opresult)),
  );
}

/** One parameter of the opcode, mostly with a value of the right type, so that it meets the job's rules. */
function spoilParameter({ body }, [name, schema], random, words) {
  const request = { body: { [name]: body?.[name], ...body }, ids: ESCAPES };
  const tries = Array.from({ length: 30 }, () => damage.attribute(request, random, words));
  const isNew = (value) => value !== undefined && value !== null && toText(value) !== toText(body?.[name]);
  const fits = ({ body }) => isNew(JSON.parse(body)[name]) && v.is(schema, JSON.parse(body)[name]);
  return tries.find(fits) ?? tries[0];
}

/** Undoes what would keep later requests from the rules. */
async function restore({ path }) {
  if (path.startsWith("/2/filters"))
    for (const { uri } of await get("/2/filters")) await rackwire.ok("DELETE", uri);
  if (/^\/2\/nodes.*(role|modify)$/.test(path)) {
    await job("PUT", "/2/nodes/two/role?force=1", '"regular"');
    await job("POST", "/2/nodes/two/modify", { vm_capable: true, secondary_ip: "127.0.0.2" });
  }
  if (path.endsWith("/assign-nodes")) await run("PUT", "/2/groups/default/assign-nodes", { nodes: ["two"] });
}

async function wrongAnswers(route) {
  const random = new Random(`${FUZZ_SEED} ${route.method} ${route.path}`);
  const newSubject = () => (route.path.includes(":") ? SUBJECTS[route.path.split("/")[2]](random) : "");
  let subject = await newSubject();
  const wrong = [];
  const attempt = async (spoil) => {
    if (route.path.startsWith("/2/query")) subject = newSubject();
    const good = goodRequest(route, subject);
    const request = { ...good, body: toText(good.body), ...spoil(good) };
    // It would ask this machine's name server.
    if (/"name_check":true/.test(request.body)) return undefined;
    const outcome = await send(route, request);
    const seen = outcome.jobs.length > 0 ? outcome.jobs.map((each) => each.opresult) : outcome.answer;
    if (isWrong(outcome))
      wrong.push(
        [route.method, request.path, request.body, outcome.status, JSON.stringify(seen)]
          .map((part) => String(part).slice(0, 600))
          .join(" "),
      );
    if (outcome.status >= 400 || outcome.jobs[0]?.status === "error" || route.method === "GET")
      return outcome;
    await restore(route);
    if (route.method === "DELETE" || /(rename|export|recreate-disks|connect)$/.test(route.path))
      subject = await newSubject();
    return outcome;
  };

  const { status, answer, jobs } = await attempt(() => ({}));
  if (status === 400 && !route.path.endsWith("/wait"))
    wrong.push(`${route.method} ${route.path} needs a place in REQUESTS: ${answer.message}`);
  const parameters = (jobs[0]?.ops ?? []).flatMap(({ OP_ID }) => Object.entries(opcodeFor(OP_ID).params));
  const { path, body } = goodRequest(route, subject);
  const words = [
    ...new Set([
      "unknown",
      "__proto__",
      "depends",
      "priority",
      ...QUERY_WORDS,
      ...parameters.map(([name]) => name),
    ]),
    ...(`${path} ${toText(body)}`.match(/[\w-]+(?=":|=)/g) ?? []),
  ];
  const takesBody = route.method !== "GET";
  for (let round = 0; round < ROUNDS; round++) {
    for (const kind of [...FOR_ALL, ...(takesBody ? FOR_BODIES : [])])
      await attempt((good) => damage[kind](good, random, words));
    for (const parameter of takesBody ? random.some(parameters, PARAMETERS_A_ROUND) : [])
      await attempt((good) => spoilParameter(good, parameter, random, words));
  }
  return wrong;
}

function expectNoEscape() {
  const all = readdirSync(sandbox, { recursive: true });
  expect(all.filter((path) => !/^(images|(one|two)(\/(os|files|exports)(\/.*)?)?)$/s.test(path))).toEqual([]);
}

test("no name, folder or parameter is obeyed by a shell, or leads out of the storage folders", async () => {
  const name = await SUBJECTS.instances();
  const at = (action) => `/2/instances/${name}/${action}`;
  const creating = (more) =>
    job("POST", "/2/instances", creation(newName(), instance({ nics: [], ...more })));
  const outcomes = [];
  for (const text of ESCAPES) {
    const jobs = {
      name: await creating({ instance_name: text }),
      os: await creating({ os_type: text }),
      source: await creating({ mode: "import", src_node: "two", src_path: text }),
      image: await creating({ osparams: { "os-image": text }, os_type: null }),
      newName: await job("PUT", at("rename"), { new_name: text }),
      tool: await job("PUT", at("export"), { destination: "two", compress: text }),
    };
    outcomes.push(
      ...Object.entries(jobs)
        .filter(([, each]) => each.status !== "error")
        .map(([what]) => [what, text]),
    );
    // As a folder's name, some of the texts are harmless.
    await creating({ file_storage_dir: text });
    await run("POST", at("reinstall"), {
      os: `scripted+${text}`,
      force_variant: true,
      osparams: { note: text },
      start: false,
    });
    await run("PUT", at("export"), { destination: "two" });
    expect(hosts[0].environmentOf("scripted", "export")).toMatchObject({ OSP_NOTE: text });
  }
  await run("POST", at("reinstall"), { os: "scripted", start: false });
  // Only the host's own config can allow a folder.
  await job("PUT", "/2/modify", { file_storage_dir: `${sandbox}/escaped` });
  await creating({});
  await run("PUT", "/2/modify", { file_storage_dir: "/srv/files" });
  expect(outcomes).toEqual([]);
  expectNoEscape();
});

test("every route answers with no 5xx, and every job ends with no internal fault", {
  timeout: 300_000 * ROUNDS,
}, async () => {
  // A spoilt write may still succeed: what it does to the whole cluster comes late, and the reads then meet all of it.
  const rank = ({ method, path }) =>
    method === "GET" && !path.includes(":") ? 2 : Number(path === "/2/modify");
  const wrong = [];
  for (const route of clusterApi.routes.toSorted((one, other) => rank(one) - rank(other)))
    wrong.push(...(await wrongAnswers(route)));
  expect(wrong).toEqual([]);
  for (const resource of ["instances", "nodes", "groups", "networks", "jobs"])
    await get(`/2/${resource}?bulk=1`);
  expectNoEscape();
});
