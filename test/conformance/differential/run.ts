/** Plays an API's scenarios against the real server and Rackwire, each from empty, and reports. */
import type { Selection } from "../check.ts";
import { Random } from "../random.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Dialect } from "./dialect.ts";
import { Findings } from "./findings.ts";
import { Pair, type Servers } from "./pair.ts";
import { type Request, succeeded } from "./server.ts";
import { Abandoned, type Reply, Session } from "./session.ts";

export async function runDifferential(
  sandbox: Sandbox,
  servers: Servers,
  dialect: Dialect,
  { only, seed }: Selection,
): Promise<boolean> {
  const findings = new Findings(dialect);
  const scenarios = Object.entries(dialect.scenarios).filter(([name]) => only?.test(name) ?? true);
  const save = () => sandbox.write("differences.txt", findings.problems(false, Infinity).join("\n"));
  console.log(`Running ${scenarios.length} scenarios with seed ${seed}`);

  for (const [name, scenario] of scenarios) {
    const pair = new Pair(servers, dialect);
    const transport = async (request: Request): Promise<Reply> => {
      const { answers, differences } = await pair.exchange(request);
      const deliberate = findings.record(name, request, answers, differences);
      const { upstream, rackwire } = answers;
      const agreed = deliberate && succeeded(upstream) === succeeded(rackwire);
      // A scenario can build on a success only if both servers had it.
      return { ...(succeeded(rackwire) ? upstream : rackwire), agreed };
    };
    // Seeded by name, so that a scenario sends the same requests when it is run alone.
    await scenario(new Session(transport, dialect, new Random(`${seed} ${name}`))).catch((error) => {
      if (!(error instanceof Abandoned)) throw error;
      findings.abandon(name, error.message);
    });
    await Promise.all(Object.values(servers).map(dialect.clear));
    save();
  }

  const problems = findings.problems(only === undefined);
  for (const problem of problems) console.log(problem);
  if (problems.length > 0) console.log(`Every example: ${sandbox.path("differences.txt")}`);
  console.log(findings.summary());
  return problems.length === 0 && scenarios.length > 0;
}
