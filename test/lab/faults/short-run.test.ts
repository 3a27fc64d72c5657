/** One fault of each kind, and then each check against the same evidence with one thing wrong. */
import { beforeAll, expect, test } from "vitest";
import { violationsIn } from "../../faults/checks/evidence.ts";
import { FAULTS } from "../../faults/injection/faults.ts";
import { runOnce } from "./run-once.ts";

let run;
beforeAll(async () => {
  run = await runOnce({ seed: "short", scale: 1 / 3, faults: Object.keys(FAULTS).length });
}, 600_000);

test("one fault of each kind hits something, and nothing is lost", () => {
  expect(run.tally.violations).toEqual([]);
  expect(run.tally.counts.faults).toEqual(Object.fromEntries(Object.keys(FAULTS).map((kind) => [kind, 1])));
});

/** What the run makes before the faults is always there to spoil. */
function handlesOn({ record, things, hosts, machines }) {
  const guest = record.guests.find(({ name }) => name.includes("founder"));
  const node = record.nodes.find(({ provision_state }) => provision_state === "active");
  const port = record.ports.find(({ description }) => description.includes("founder"));
  return {
    ...{ guest, node, port },
    ports: things.port[port.description],
    machine: machines.find(({ name }) => name === node.name),
    copy: hosts.guests.find(({ uuid }) => uuid === guest.uuid),
    disk: hosts.disks.find(({ folder }) => folder === guest.name),
    allocation: record.allocations.find(({ node_uuid }) => node_uuid === node.uuid),
  };
}

const set = Object.assign;
const drop = (list, item) => list.splice(list.indexOf(item), 1);

const SPOILT = [
  ["kept", "a lost write", /The port .* is \[\]/, ({ ports }) => ports.pop()],
  ["kept", "a changed field", /The port .*"label":"x"/, ({ ports }) => set(ports[0], { label: "x" })],
  ["kept", "a write made twice", /The port .*\},\{"id"/, ({ ports }) => ports.push(ports[0])],
  [
    "kept",
    "a thing that nobody made",
    /The router x should be \[\]/,
    ({ things }) => set(things.router, { x: [{}] }),
  ],
  ["kept", "a port left behind", /belongs to nothing/, ({ record, guest }) => drop(record.guests, guest)],
  ["kept", "an address left behind", /counts \d+ addresses/, ({ record, port }) => drop(record.ports, port)],
  ["kept", "half an allocation", /disagree/, ({ node }) => set(node, { instance_uuid: null })],
  [
    "unique",
    "a shared address",
    /The address .* both/,
    ({ record, port }) => record.ports.push({ ...port, mac_address: "x" }),
  ],
  [
    "unique",
    "a shared MAC",
    /The MAC .* both/,
    ({ record, port }) => record.ports.push({ ...port, fixed_ips: [] }),
  ],
  ["unique", "a shared segment", /segment .* both/, ({ record }) => record.networks.push(...record.networks)],
  [
    "unique",
    "a shared node",
    /The node .* both/,
    ({ record, allocation }) => record.allocations.push(allocation),
  ],
  ["unique", "a shared disk", /The disk .* both/, ({ record, guest }) => record.guests.push(guest)],
  [
    "unique",
    "a guest on two hosts",
    /The guest .* both/,
    ({ hosts, copy }) => hosts.guests.push({ ...copy, host: "x" }),
  ],
  ["unique", "too much memory", /MiB of its/, ({ copy }) => set(copy, { memory: 4096 })],
  ["finished", "failed work", /failed: x/, ({ node }) => set(node, { last_error: "x" })],
  ["finished", "a locked node", /is still in/, ({ node }) => set(node, { reservation: "x" })],
  [
    "finished",
    "a running job",
    /still running/,
    ({ record }) => record.unfinishedJobs.push({ status: "running" }),
  ],
  ["finished", "a held lock", /still held/, ({ record }) => record.locks.push({ name: "x" })],
  ["finished", "a fallen guest", /still ERROR_down/, ({ guest }) => set(guest, { status: "ERROR_down" })],
  [
    "finished",
    "a lost bridge",
    /not come back/,
    ({ record }) => set(record.bridges[0], { connected: false }),
  ],
  ["finished", "a backlog for OVN", /not in step/, ({ record }) => set(record.sync, { pending_rows: 1 })],
  ["once", "a second outcome", /and again as/, ({ outcomes }) => outcomes[0][1].push({ status: "failed" })],
  ["once", "an image written twice", /and written/, ({ machine }) => machine.writes++],
  ["ovn", "a missing router", /lacks what the API has: router/, ({ ovn }) => ovn.rows.Logical_Router.pop()],
  ["ovn", "a stale port", /has what the API lacks: port/, ({ record, port }) => drop(record.ports, port)],
  ["ovn", "a wrong rule", /a first sync has: ACL/, ({ ovn }) => set(ovn.rows.ACL[0], { priority: 1 })],
  ["hosts", "a guest elsewhere", /is \[running on x\]/, ({ copy }) => set(copy, { host: "x" })],
  ["hosts", "an unknown guest", /unknown guest/, ({ copy }) => set(copy, { uuid: "x" })],
  ["hosts", "a disk that lost its data", /are \[4 MiB of x/, ({ disk }) => set(disk, { stamp: "x" })],
  ["hosts", "a disk left behind", /belongs to no guest/, ({ disk }) => set(disk, { folder: "x" })],
  [
    "hosts",
    "a port that differs from its NIC",
    /The ports of/,
    ({ guest }) => set(guest, { "nic.ips": ["x"] }),
  ],
  ["machines", "the wrong power", /its node says/, ({ machine }) => set(machine, { power: "x" })],
  ["machines", "another's image", /does not hold/, ({ machine }) => set(machine.disk, { configDrive: "x" })],
  [
    "machines",
    "a disk not erased",
    /with a written disk/,
    ({ node }) => set(node, { provision_state: "available" }),
  ],
  [
    "answers",
    "an error in a log",
    /site logged/,
    ({ logs }) => set(logs, { site: '{"level":"error","message":"x"}' }),
  ],
  ["effort", "work that was never done", /No "deploy"/, ({ missing }) => missing.push("deploy")],
];

test.each(SPOILT)("%s finds %s", (check, _what, message, spoil) => {
  const evidence = structuredClone(run.evidence);
  spoil({ ...evidence, ...handlesOn(evidence) });
  expect(violationsIn(evidence)).toContainEqual({ check, message: expect.stringMatching(message) });
});
