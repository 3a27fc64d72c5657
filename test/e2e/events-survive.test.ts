/** SIGKILL of the server in the middle of changes, deliveries and streams loses no event, and leaks none. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { expect, it } from "vitest";
import { openEventStream } from "../support/event-stream.ts";
import { ADMIN, createProject, createUser, SYSTEM, signIn } from "../support/identity.ts";
import { useRackwire } from "../support/rackwire.ts";
import { eventually, useReceiver } from "../support/receiver.ts";

const CHANGES = 1000;
const WRITERS = 8;
const CREATED = "baremetal.node.create.end";

const rackwire = useRackwire();
const receiver = useReceiver();

/** Reconnects with its last id, as any client of server-sent events does. */
function follow(auth, after) {
  const streams = [];
  let isStopped = false;
  const messages = () => streams.flatMap((stream) => stream.messages);
  const run = async () => {
    while (!isStopped) {
      const headers = { ...auth, "Last-Event-ID": messages().findLast(({ id }) => id)?.id ?? after };
      const stream = await openEventStream(`${rackwire.url}/rackwire/v1/events/stream`, headers).catch(
        () => {},
      );
      if (stream) streams.push(stream);
      await stream?.ended;
      await sleep(100);
    }
  };
  run();
  return {
    streams,
    events: () => streams.flatMap((stream) => stream.events()),
    stop() {
      isStopped = true;
      streams.at(-1).close();
    },
  };
}

async function logAfter(after, auth) {
  const events = [];
  for (let next = `/rackwire/v1/events?after=${after}&limit=1000`; next; ) {
    const page = await rackwire.ok("GET", next, undefined, { auth });
    events.push(...page.events);
    next = page.next;
  }
  return events;
}

/** What a receiver keeps once it has checked signatures, and dropped each repeat of the message before. */
const received = (path, { secret }) =>
  receiver
    .at(path)
    .filter(({ headers }, at, all) => headers["webhook-id"] !== all[at - 1]?.headers["webhook-id"])
    .map(({ body, headers }) => new Webhook(secret).verify(body, headers).data);

it("a stream, a webhook and the command get every event in order, and another project's get none", async ({
  onTestFinished,
}) => {
  const admin = await signIn(rackwire, ADMIN, SYSTEM);
  const [owner, other] = [await createProject(rackwire), await createProject(rackwire)];
  const outsider = (await createUser(rackwire, { project: other, roles: ["reader"] })).auth;
  const ask = (method, path, body = undefined) => rackwire.ok(method, path, body, { auth: admin });
  await ask("PATCH", "/rackwire/v1/settings", { webhook_destinations: [receiver.url] });
  const { cursor } = await ask("GET", "/rackwire/v1/events?limit=1");
  const subscribe = (path, project_id = null) =>
    ask("POST", "/rackwire/v1/webhooks", { url: receiver.url + path, project_id, cursor });
  const [all, foreign] = [await subscribe("/all"), await subscribe("/foreign", other.id)];
  const [stream, foreignStream] = [follow(admin, cursor), follow(outsider, cursor)];
  const command = rackwire.launch("events", "--follow", "--json", "--after", String(cursor));
  onTestFinished(() => command.kill());
  await command.waitFor(new RegExp(foreign.id));

  // One kill comes while the receiver holds a delivery unanswered, so that one must be sent again.
  let restart = Promise.resolve();
  let holds = false;
  let interrupted;
  receiver.answers["/all"] = ({ headers }) => {
    if (!holds) return undefined;
    holds = false;
    interrupted = headers["webhook-id"];
    return new Promise(() => {});
  };
  const kill = (when) => {
    restart = restart.then(async () => {
      await when;
      await rackwire.kill("SIGKILL");
      await rackwire.start();
    });
  };

  const uuids = Array.from({ length: CHANGES }, () => randomUUID());
  const waiting = [...uuids];
  const write = async () => {
    for (let uuid = waiting.shift(); uuid; uuid = waiting.shift()) {
      if (uuid === uuids[300]) kill();
      if (uuid === uuids[650]) {
        holds = true;
        kill(eventually(() => interrupted));
      }
      if (waiting.length < 100) await restart;
      // A 409 says that an attempt whose answer was lost did commit.
      await eventually(async () => {
        const response = await fetch(`${rackwire.url}/v1/nodes`, {
          method: "POST",
          headers: {
            ...admin,
            "Content-Type": "application/json",
            "X-OpenStack-Ironic-API-Version": "latest",
          },
          body: JSON.stringify({ uuid, driver: "fake-hardware", owner: owner.id }),
          signal: AbortSignal.timeout(10_000),
        }).catch(() => undefined);
        await response?.text().catch(() => undefined);
        return [201, 409].includes(response?.status);
      });
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, write));

  // Both of the other project's get this one, which shows that they have passed over all the rest.
  const last = await ask("POST", "/v1/nodes", { driver: "fake-hardware", owner: other.id });
  const log = await logAfter(cursor, admin);
  const throughLast = (events) =>
    events.slice(0, events.findIndex((each) => each.resource_id === last.uuid) + 1);
  const hasLast = (path) => receiver.at(path).some(({ json }) => json.data.resource_id === last.uuid);
  await eventually(() => ["/all", "/foreign"].every(hasLast));
  await eventually(() => [stream, foreignStream].every(({ events }) => throughLast(events()).length > 0));
  for (const each of [stream, foreignStream]) each.stop();
  await command.waitFor(new RegExp(`${last.uuid}.*\n`));
  await command.kill();
  const printed = (await command.ended).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  const created = log.filter(({ type }) => type === CREATED).map(({ resource_id }) => resource_id);
  expect(created.toSorted()).toEqual([...uuids, last.uuid].sort());
  expect(log.map(({ id }) => id)).toEqual(log.map((_, at) => cursor + 1 + at));
  expect(throughLast(stream.events())).toEqual(throughLast(log));
  expect(throughLast(printed)).toEqual(throughLast(log));
  expect(throughLast(received("/all", all))).toEqual(throughLast(log));
  for (const events of [foreignStream.events(), received("/foreign", foreign)])
    expect(events.map(({ resource_id }) => resource_id)).toEqual([foreign.id, last.uuid]);

  expect(stream.streams.length).toBeGreaterThanOrEqual(3);
  expect(
    receiver.at("/all").filter(({ headers }) => headers["webhook-id"] === interrupted).length,
  ).toBeGreaterThan(1);
}, 300_000);
