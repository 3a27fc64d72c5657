import { Command } from "commander";
import * as v from "valibot";
import { table } from "../agent-bridge/text-table.ts";
import { listed, wholeNumber } from "./arguments.ts";
import type { Client } from "./client.ts";
import { connect } from "./cloud.ts";
import { type CloudSettings, findCloud } from "./cloud-settings.ts";
import { counted, facts, JSON_OPTION, moment, type Output, plain, print, since } from "./terminal.ts";

const PATH = "/rackwire/v1/webhooks";
const EXIT_UNDELIVERED = 2;

const maybe = v.nullable(v.string());
const webhookSchema = v.looseObject({
  id: v.string(),
  name: v.string(),
  kind: v.string(),
  project_id: maybe,
  url: v.string(),
  types: v.array(v.string()),
  state: v.string(),
  disabled_reason: maybe,
  cursor: v.number(),
  lag: v.number(),
  lag_seconds: v.number(),
  failing_since: maybe,
  retry_at: maybe,
  last_error: maybe,
  delivered_at: maybe,
  previous_secret_expires_at: maybe,
  secret: v.optional(v.string()),
});
const deliverySchema = v.looseObject({
  time: v.string(),
  event_id: v.nullable(v.number()),
  type: v.string(),
  attempt: v.number(),
  outcome: v.string(),
  status: v.nullable(v.number()),
  detail: maybe,
  duration_ms: v.number(),
});
type Webhook = v.InferOutput<typeof webhookSchema>;

interface Options extends Output {
  name?: string;
  url?: string;
  type?: string[];
  cursor?: number;
  project?: string;
  nova?: string;
  overlap?: number;
  limit?: number;
  outcome?: string;
}

export const readWebhooks = async (client: Client): Promise<Webhook[]> =>
  (await client.read(v.object({ webhooks: v.array(webhookSchema) }), "GET", PATH)).webhooks;

async function find(client: Client, nameOrId: string): Promise<Webhook> {
  const all = nameOrId ? await readWebhooks(client) : [];
  const byId = all.filter(({ id }) => id === nameOrId);
  const [found, ...others] = byId.length > 0 ? byId : all.filter(({ name }) => name === nameOrId);
  if (!found) throw new Error(`there is no webhook with the name or id ${JSON.stringify(nameOrId)}`);
  if (others.length === 0) return found;
  const ids = [found, ...others].map(({ id }) => id).join(", ");
  throw new Error(`several webhooks are named ${JSON.stringify(nameOrId)}. Give one's id: ${ids}`);
}

/** From a cloud in `clouds.yaml`, so that no password is ever on a command line. */
function novaAuth({ get, need }: CloudSettings) {
  const names = get("application_credential_id")
    ? ["application_credential_id", "application_credential_secret"]
    : ["username", "password", "project_name"];
  const domains = names.includes("username") ? ["user", "project"] : [];
  return Object.fromEntries([
    ...["auth_url", ...names].map((name) => [name, need(name)]),
    ...domains.map((of) => {
      const isById = (get(`${of}_domain_id`) ?? "default") !== "default";
      return [`${of}_domain_name`, (isById ? need : get)(`${of}_domain_name`)];
    }),
  ]);
}

const described = (webhook: Webhook): string[] =>
  facts({
    Id: webhook.id,
    Name: webhook.name || null,
    Kind: webhook.kind,
    Project: webhook.project_id,
    URL: webhook.url,
    Types: webhook.kind === "nova" ? null : webhook.types.join(", ") || "all",
    State:
      webhook.state === "failing" && webhook.failing_since
        ? `failing ${since(webhook.failing_since)}`
        : webhook.state,
    Cause: webhook.disabled_reason ?? webhook.last_error,
    "Next attempt": webhook.retry_at && moment(webhook.retry_at),
    Cursor: `${webhook.cursor}, ${counted(webhook.lag, "event")} and ${webhook.lag_seconds} s behind`,
    "Last delivery": webhook.delivered_at && moment(webhook.delivered_at),
    "Old secret ends": webhook.previous_secret_expires_at && moment(webhook.previous_secret_expires_at),
  });

/** Only the secret goes to standard output, so that it can be redirected into the receiver's file. */
function printIssued(options: Output, webhook: Webhook): void {
  if (!options.json && webhook.secret)
    console.error(plain([`The secret of webhook ${webhook.id}. It is not shown again.`]));
  print(options, webhook, webhook.secret ? [webhook.secret] : described(webhook));
}

const deliveryLines = (deliveries: v.InferOutput<typeof deliverySchema>[]) =>
  table([
    ["TIME", "EVENT", "TYPE", "ATTEMPT", "OUTCOME", "STATUS", "MS", "DETAIL"],
    ...deliveries.map(({ time, event_id, type, attempt, outcome, status, duration_ms, detail }) =>
      [moment(time), event_id, type, attempt, outcome, status, duration_ms, detail ?? ""].map((cell) =>
        String(cell ?? "-"),
      ),
    ),
  ]);

export function webhookCommand(env: NodeJS.ProcessEnv): Command {
  const webhook = new Command("webhook").description("send events to other systems, and see how that goes");
  const add = (usage: string, description: string) =>
    webhook
      .command(usage)
      .description(description)
      .option(...JSON_OPTION);
  const onOne = (
    name: string,
    description: string,
    run: (client: Client, path: string, options: Options, found: Webhook) => Promise<void>,
  ) =>
    add(name, description)
      .argument("<webhook>", "its name or id")
      .action(async (nameOrId: string, options: Options) => {
        const client = await connect(env);
        const found = await find(client, nameOrId);
        await run(client, `${PATH}/${found.id}`, options, found);
      });
  const settable = (command: Command) =>
    command
      .option("--name <name>", "what to call it")
      .option("--type <types>", "only these, such as 'port.*', with commas between; '*' is all", listed)
      .option("--cursor <id>", "send the events that follow this one", wholeNumber)
      .option(
        "--nova <cloud>",
        "tell the Nova at the URL of ports and power, as the user of this cloud in clouds.yaml",
      );
  const fieldsOf = ({ name, url, type, cursor, nova }: Options) => ({
    name,
    url,
    types: type,
    cursor,
    auth:
      nova === undefined
        ? undefined
        : novaAuth(findCloud({ ...env, OS_USERNAME: "", OS_PASSWORD: "", OS_CLOUD: nova })),
  });
  const patching =
    (fields: (options: Options) => object) => async (client: Client, path: string, options: Options) => {
      const updated = await client.read(webhookSchema, "PATCH", path, fields(options));
      print(options, updated, described(updated));
    };

  settable(add("create <url>", "make a webhook, and print its secret"))
    .option(
      "--project <id>",
      "it gets only this project's events (default: the project that you are signed in to)",
    )
    .action(async (url: string, options: Options) => {
      const kind = options.nova === undefined ? "standard" : "nova";
      const body = { ...fieldsOf(options), url, kind, project_id: options.project };
      printIssued(options, await (await connect(env)).read(webhookSchema, "POST", PATH, body));
    });
  add("list", "show every webhook, and how far behind it is").action(async (options: Options) => {
    const all = await readWebhooks(await connect(env));
    const rows = all.map(({ id, name, state, lag, url }) => [id, name || "-", state, String(lag), url]);
    print(
      options,
      all,
      all.length > 0 ? table([["ID", "NAME", "STATE", "LAG", "URL"], ...rows]) : ["There are no webhooks."],
    );
  });
  onOne("show", "show one, with its last error", async (_client, _path, options, found) =>
    print(options, found, described(found)),
  );
  settable(
    onOne("update", "change one, and try a waiting delivery again at once", patching(fieldsOf)),
  ).option("--url <url>", "send there");
  onOne(
    "enable",
    "go on from where it stopped",
    patching(() => ({ enabled: true })),
  );
  onOne(
    "disable",
    "stop sending, and keep its place",
    patching(() => ({ enabled: false })),
  );
  onOne("rotate", "replace its secret, and print the new one", async (client, path, options) =>
    printIssued(
      options,
      await client.read(webhookSchema, "PUT", `${path}/secret`, { overlap_seconds: options.overlap }),
    ),
  ).option("--overlap <seconds>", "sign with the old one too for so long (default: 86400)", wholeNumber);
  onOne("test", "send a test message now", async (client, path, options) => {
    const delivery = await client.read(deliverySchema, "POST", `${path}/test`);
    print(options, delivery, deliveryLines([delivery]));
    if (delivery.outcome !== "delivered") process.exitCode = EXIT_UNDELIVERED;
  }).addHelpText("after", "\nExit status: 0 delivered, 1 error, 2 not delivered.");
  onOne("deliveries", "show its latest attempts, newest first", async (client, path, options) => {
    const query = new URLSearchParams({
      limit: String(options.limit),
      ...(options.outcome && { outcome: options.outcome }),
    });
    const { deliveries } = await client.read(
      v.object({ deliveries: v.array(deliverySchema) }),
      "GET",
      `${path}/deliveries?${query}`,
    );
    print(
      options,
      deliveries,
      deliveries.length > 0 ? deliveryLines(deliveries) : ["There are no such deliveries."],
    );
  })
    .option("-n, --limit <count>", "up to 1000", wholeNumber, 20)
    .option("--outcome <outcome>", "only the delivered, the failed or the dropped");
  onOne("delete", "remove one, with its delivery log", async (client, path, options, { id }) => {
    await client.request("DELETE", path);
    print(options, { id, deleted: true }, [`Webhook ${id} is deleted.`]);
  });
  return webhook;
}
