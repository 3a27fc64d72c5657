/** A connector is a node's identity on a storage network; a target is a volume that the node attaches. */
import { invalid } from "../../errors.ts";

import type { Fields } from "../../resources/field.ts";

import type { Collection, Edit, Names, OwnOf } from "../conventions/collection.ts";
import { followNode, ofNodes } from "../conventions/node-children.ts";
import { type Node, nodes } from "../nodes/store.ts";
import type { State } from "../provision/state-machine.ts";
import { targetProperties } from "./booting.ts";
import { volumeConnectors, volumeTargets } from "./store.ts";

export const VOLUMES_SINCE = 32;

const POLICY = "baremetal:volume";
const VIEW_PROPERTIES = `${POLICY}:view_target_properties`;
/** In these, no instance can be using a volume. */
const UNUSED_STATES: State[] = ["enroll", "manageable", "adopt failed"];

function requirePowerOff(node: Node, action: string): void {
  if (node.power_state === "power off") return;
  throw invalid(
    `The requested action "${action}" can not be performed on node "${node.uuid}" while it is in state "${node.power_state ?? "None"}".`,
  );
}

function volumeCollection<Own extends Fields>(own: Omit<Names<Own>, "policy">) {
  const names = { ...own, policy: POLICY };
  const noun = names.noun.toLowerCase();
  return {
    ...names,
    custody: ofNodes(names),
    since: VOLUMES_SINCE,
    detailSince: VOLUMES_SINCE,
    alsoUnder: { [`/v1/nodes/:node/${names.path}`]: VOLUMES_SINCE },

    async save(edit: Edit<Own, Node>) {
      if (!edit.before) return;
      await followNode(edit, POLICY);
      requirePowerOff(edit.holder, `${noun} update`);
    },

    remove({ holder: node, writes }: Edit<Own, Node>) {
      if (!UNUSED_STATES.includes(node.provision_state)) requirePowerOff(node, `${noun} deletion`);
      writes.push(nodes.unchanged(node));
    },
  };
}

export const connectorCollection: Collection<OwnOf<typeof volumeConnectors>, Node> = volumeCollection({
  resource: volumeConnectors,
  path: "volume/connectors",
  noun: "Volume connector",
  subject: "volumeconnector",
});

const plainTargets = volumeCollection({
  resource: volumeTargets,
  path: "volume/targets",
  noun: "Volume target",
  subject: "volumetarget",
});

export const targetCollection: Collection<OwnOf<typeof volumeTargets>, Node> = {
  ...plainTargets,

  view(call, _target, shown) {
    if (!("properties" in shown) || call.access.allows(VIEW_PROPERTIES)) return;
    shown.properties = {
      redacted_contents: `** Value redacted: Requires permission ${VIEW_PROPERTIES} access. Permission denied. **`,
    };
  },

  reveal: async ({ env }, target) => ({ ...target, properties: await targetProperties.reveal(env, target) }),

  async save(edit) {
    await plainTargets.save(edit);
    Object.assign(edit.row, await targetProperties.conceal(edit.call.env, edit.row, edit.row.properties));
  },
};
