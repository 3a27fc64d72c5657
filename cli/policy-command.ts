import { Command } from "commander";
import * as v from "valibot";
import { connect } from "./cloud.ts";
import { readOperatorFile } from "./operator-file.ts";
import { parsePolicyFile } from "./policy-file.ts";

const PATH = "/rackwire/v1/policy";

const ruleTexts = v.record(v.string(), v.string());
const policySchema = v.object({
  rules: ruleTexts,
  unused: v.array(v.string()),
  notes: v.array(v.string()),
  defaults: v.record(v.string(), ruleTexts),
});
type Policy = v.InferOutput<typeof policySchema>;

const asLines = (rules: Record<string, string>) =>
  Object.entries(rules).map(([name, rule]) => `${JSON.stringify(name)}: ${JSON.stringify(rule)}`);

function remarks({ rules, unused, notes }: Policy): string[] {
  const inForce = Object.keys(rules).length - unused.length;
  return [
    inForce === 0
      ? "No overrides are in force: every rule has its default."
      : `Overrides in force: ${inForce}.`,
    ...(unused.length > 0
      ? ["These have no effect, since Rackwire guards nothing with them. Check their spelling:"]
      : []),
    ...unused.map((name) => `  ${name}`),
    ...notes,
  ];
}

export function policyCommand(env: NodeJS.ProcessEnv): Command {
  async function replace(rules: Record<string, unknown>): Promise<void> {
    const stored = await (await connect(env)).read(policySchema, "PUT", PATH, { rules });
    console.log(remarks(stored).join("\n"));
  }

  const policy = new Command("policy").description("manage overrides of the access rules");
  policy
    .command("show")
    .description("print the overrides, as a policy.yaml")
    .option("--defaults", "add every default rule, as a comment")
    .action(async (options: { defaults?: true }) => {
      const stored = await (await connect(env)).read(policySchema, "GET", PATH);
      const defaults = Object.entries(options.defaults ? stored.defaults : {}).flatMap(([root, rules]) => [
        `\n# The defaults of ${root}`,
        ...asLines(rules).map((line) => `#${line}`),
      ]);
      const comments = remarks(stored).map((line) => `# ${line}`);
      console.log([...comments, ...asLines(stored.rules), ...defaults].join("\n"));
    });
  policy
    .command("set <file>")
    .description("replace all the overrides with those of a policy.yaml or policy.json")
    .action((file: string) => replace(readOperatorFile(file, parsePolicyFile)));
  policy
    .command("reset")
    .description("remove all the overrides")
    .action(() => replace({}));
  return policy;
}
