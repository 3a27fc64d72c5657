/** Runs scripts that use stock clients, signed in through the environment as their users would be. */
import type { Outcome } from "./outcomes.ts";
import { ADMIN_PASSWORD, type Sandbox } from "./sandbox.ts";

const LOG_LINES_SHOWN = 30;

export const adminEnvironment = (url: string, scope: "system" | "project"): Record<string, string> => ({
  OS_AUTH_URL: `${url}/identity/v3`,
  OS_USERNAME: "admin",
  OS_PASSWORD: ADMIN_PASSWORD,
  OS_USER_DOMAIN_NAME: "Default",
  ...(scope === "system"
    ? { OS_SYSTEM_SCOPE: "all" }
    : { OS_PROJECT_NAME: "admin", OS_PROJECT_DOMAIN_NAME: "Default" }),
});

export async function runClients(
  sandbox: Sandbox,
  url: string,
  commands: Record<string, string[]>,
  only: RegExp | undefined,
  scope: "system" | "project" = "system",
): Promise<Outcome[]> {
  const credentials = adminEnvironment(url, scope);
  const outcomes: Outcome[] = [];
  for (const [name, command] of Object.entries(commands)) {
    const test = `clients.${name}`;
    if (only && !only.test(test)) continue;
    const passed = await sandbox.succeeds(test, command, credentials);
    const reason = passed
      ? ""
      : sandbox.read(`${test}.log`).trim().split("\n").slice(-LOG_LINES_SHOWN).join("\n");
    outcomes.push({ test, result: passed ? "passed" : "failed", reason });
  }
  return outcomes;
}
