/** Who works during a run, and what they must all have got done between them. */
import { keepCatalogue, keepNote, setUpMachines, useMachine, useSpare } from "./baremetal.ts";
import { Client } from "./client.ts";
import { setUpCluster, useGuest } from "./cluster.ts";
import { networkStories, setUpNetworks } from "./network.ts";

/** How many of each there are, and the stories that each goes through in turn. */
const ROLES = {
  tenant: [5, [useMachine]],
  bidder: [3, [useSpare]],
  clerk: [2, [keepCatalogue, keepNote]],
  netadmin: [4, networkStories],
  vmadmin: [5, [useGuest]],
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

/** Each resolves once the run is over. */
export const startClients = (run) =>
  Object.entries(ROLES).flatMap(([role, [count, stories]]) =>
    Array.from({ length: count }, (_, number) => {
      let turn = number;
      return new Client(run, `${role}${number}`).repeat((client) => stories[turn++ % stories.length](client));
    }),
  );
