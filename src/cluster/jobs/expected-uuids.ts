/** A uuid beside a name says which object the caller means, in case the name has since passed to another. */
import type { Context } from "../../context.ts";
import { refused } from "../conventions/errors.ts";
import { byHostName } from "../conventions/record.ts";
import { instances } from "../instances/store.ts";
import { nodes } from "../nodes/store.ts";
import type { OpInput } from "./stored-work.ts";

const NAMES = ["instance_name", "node_name", "pnode", "snode", "src_node", "remote_node", "target_node"];

export async function requireExpectedUuids({ db }: Context, input: OpInput): Promise<void> {
  for (const param of NAMES) {
    const [name, expected] = [input[param], input[`${param.replace(/_name$/, "")}_uuid`]];
    if (typeof name !== "string" || typeof expected !== "string") continue;
    const found = await (param === "instance_name"
      ? db.get(byHostName(instances, name))
      : db.get(byHostName(nodes, name)));
    if (found && found.uuid !== expected)
      throw refused("resource_not_unique", `'${found.name}' has the UUID ${found.uuid}, not ${expected}`);
  }
}
