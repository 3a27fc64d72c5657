/** Reads a node's volume targets and connectors as what iPXE needs to boot from them. */
import * as v from "valibot";
import type { VolumeSystem } from "../../bridges/protocol/commands.ts";
import { Database } from "../../db/database.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { maskedField } from "../conventions/masking.ts";
import { fromText, integer } from "../conventions/scalars.ts";
import { readKeys } from "../drivers/driver-info.ts";
import type { World } from "../nodes/world.ts";
import { connectorsOfNode, targetsOfNode } from "./store.ts";

const ISCSI_PORT = 3260;

export const targetProperties = maskedField("properties", "secrets");

/** iSCSI servers list a portal with its group's tag after a comma. */
function toPortal(text: string) {
  const [, name, ipv6, port = ISCSI_PORT] =
    /^(?:([\w.-]+)|\[([\da-f:.]+)\])(?::(\d{1,5}))?(?:,\d+)?$/i.exec(text) ?? [];
  const host = name ?? ipv6;
  return host && Number(port) <= 65_535 ? { host, port: Number(port) } : undefined;
}

const portal = fromText(toPortal, "a host and a port, as in 10.0.0.5:3260");
const iqn = v.pipe(v.string(), v.regex(/^[\w.:-]{1,223}$/, "expected an iSCSI name"));
const lun = v.pipe(integer, v.minValue(0), v.maxValue(0xffff));

const iscsiKeys = {
  target_portal: v.optional(portal),
  target_iqn: v.optional(iqn),
  target_lun: v.optional(lun, 0),
  target_portals: v.optional(v.array(portal)),
  target_iqns: v.optional(v.array(iqn), []),
  target_luns: v.optional(v.array(lun), []),
  auth_method: v.optional(v.pipe(v.string(), v.toUpperCase(), v.literal("CHAP"))),
  auth_username: v.optional(v.string()),
  auth_password: v.optional(v.string()),
};

function driveOf(uuid: string, properties: JsonObject): VolumeSystem["drives"][number] {
  const keys = readKeys("properties", iscsiKeys, properties);
  const lacks = (what: string) => invalid(`The properties of volume target ${uuid} need ${what}.`);
  const portals = keys.target_portals?.length ? keys.target_portals : [keys.target_portal];
  const paths = portals.map((each, at) => {
    const name = keys.target_iqns[at] ?? keys.target_iqn;
    if (!each || !name) throw lacks("target_portal and target_iqn");
    return { ...each, iqn: name, lun: keys.target_luns[at] ?? keys.target_lun };
  });
  const { auth_username: username, auth_password: password } = keys;
  if ((keys.auth_method ?? username ?? password) && !(username && password))
    throw lacks("both auth_username and auth_password");
  return { paths, username, password };
}

export async function volumeSystem(env: Env, { node }: World): Promise<VolumeSystem> {
  const [targets, connectors] = await new Database(env.DB).read(
    targetsOfNode(node.uuid),
    connectorsOfNode(node.uuid),
  );
  const [root, ...others] = targets
    .filter(({ boot_index }) => boot_index >= 0)
    .sort((one, other) => one.boot_index - other.boot_index);
  if (root?.boot_index !== 0)
    throw invalid("The node needs image_source in instance_info, or a volume target with boot_index 0.");
  if (root.volume_type !== "iscsi")
    throw invalid(
      `Volume target ${root.uuid} is of the type ${root.volume_type}, and only iscsi can be booted.`,
    );
  const identities = (type: string) =>
    connectors.filter((each) => each.type === type).map((each) => each.connector_id);
  const drives = [root, ...others.filter(({ volume_type }) => volume_type === "iscsi")].map(async (target) =>
    driveOf(target.uuid, await targetProperties.reveal(env, target)),
  );
  return {
    type: "volumes",
    initiator: identities("iqn")[0],
    drives: await Promise.all(drives),
    addresses: identities("ip"),
  };
}
