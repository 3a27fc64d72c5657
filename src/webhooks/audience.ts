/** Whose events a webhook gets. */
import type { Context } from "../context.ts";
import { projectReaders, SYSTEM_READER } from "../identity/interface.ts";
import type { Credentials } from "../policy/evaluate.ts";
import type { Webhook } from "./webhook-store.ts";

export async function audienceOf(
  context: Context,
  { kind, project_id }: Pick<Webhook, "kind" | "project_id">,
): Promise<Credentials | "unrestricted" | "disabled" | "gone"> {
  if (project_id === null) return kind === "nova" ? "unrestricted" : SYSTEM_READER;
  return (await projectReaders(context, [project_id])).get(project_id) ?? "gone";
}
