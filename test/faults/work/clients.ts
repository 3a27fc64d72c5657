/** Who works during a run, and what they must all have got done between them. */
import { keepCatalogue, keepNote, setUpMachines, useMachine, useSpare } from "./baremetal.ts";
import { Client } from "./client.ts";
import { setUpCluster, useGuest } from "./cluster.ts";
import { networkStories, setUpNetworks } from "./network.ts";

/** Each client goes through its stories in turn. Those whose writes are quick think for longer between them. */
const ROLES = {
  tenant: { count: 8, thinkingMs: 100, stories: [useMachine] },
  bidder: { count: 3, thinkingMs: 400, stories: [useSpare] },
  clerk: { count: 2, thinkingMs: 300, stories: [keepCatalogue, keepNote] },
  netadmin: { count: 5, thinkingMs: 150, stories: networkStories },
  vmadmin: { count: 8, thinkingMs: 100, stories: [useGuest] },
};

const CREATED = [
  "network",
  "subnet",
  "port",
  "router",
  "floatingip",
  "security_group",
  "security_group_rule",
];

export const OPERATIONS = [
  ...["enrol node", "patch node", "delete node", "add NIC", "delete NIC", "patch shared node"],
  ...["allocate node", "release allocation", "attach VIF", "set image", "deploy", "set power", "undeploy"],
  ...CREATED.flatMap((kind) => [`create ${kind}`, `delete ${kind}`]),
  ...[
    "update port",
    "update network",
    "update floatingip",
    "create ports in bulk",
    "tag network",
    "untag network",
  ],
  ...["add router interface", "remove router interface"],
  ...["create", "stop", "start", "migrate", "failover", "remove"].map((verb) => `${verb} guest`),
  "grow disk",
];

export async function setUp(run) {
  const client = new Client(run, "founder");
  run.shared = await setUpNetworks(client);
  await setUpCluster(client);
  await setUpMachines(client);
}

/** Each is stopped once the run is over. */
export const startClients = (run) =>
  Object.entries(ROLES).flatMap(([role, { count, thinkingMs, stories }]) =>
    Array.from({ length: Math.ceil(count * run.scale) }, async (_, number) => {
      const client = new Client(run, `${role}${number}`, thinkingMs);
      for (let turn = number; ; turn++) await stories[turn % stories.length](client);
    }),
  );
