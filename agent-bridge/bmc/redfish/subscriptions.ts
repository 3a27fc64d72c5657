/** Event subscriptions. The BMC sends the events to their destination itself. */
import * as v from "valibot";
import type { CommandArgs } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Run } from "../../handler.ts";
import { lastSegment, type RedfishMachine } from "./machine.ts";
import { link, text, texts } from "./resources.ts";
import { secretsIn } from "./url-secrets.ts";

const eventService = v.object({ Subscriptions: link, EventTypesForSubscription: texts });
/** Not `HttpHeaders`, which hold credentials. */
const subscription = v.object({
  Id: text,
  Context: text,
  Protocol: text,
  Destination: text,
  EventTypes: texts,
});

async function service(machine: RedfishMachine) {
  const found = (await machine.follow((await machine.root()).EventService, eventService))?.document;
  if (!found?.Subscriptions) throw machine.lacks("event subscriptions");
  return { path: found.Subscriptions, eventTypes: found.EventTypesForSubscription };
}

/** An id is looked up, and so never becomes part of a path. */
async function pathOf(machine: RedfishMachine, id: string) {
  return (await machine.memberPaths((await service(machine)).path)).find((path) => lastSegment(path) === id);
}

export async function readSubscriptions(machine: RedfishMachine, id: string | undefined) {
  if (id !== undefined)
    return (await machine.follow(await pathOf(machine, id), subscription))?.document ?? null;
  return (await machine.read((await service(machine)).path, v.record(v.string(), v.unknown()))).document;
}

export async function subscribe(
  machine: RedfishMachine,
  wanted: CommandArgs<"subscription.create">,
  run: Run,
) {
  const { destination, protocol, context, eventTypes, headers } = wanted;
  const { path, eventTypes: allowed } = await service(machine);
  if (allowed && eventTypes?.some((type) => !allowed.includes(type))) {
    const message = `EventTypes ${eventTypes.join(", ")} is not a valid value, allowed values ${allowed.join(", ")}.`;
    throw new CommandFailure("refused", message);
  }
  const existing = async () =>
    (await machine.members(path, subscription)).findLast(
      ({ document }) => document.Destination === destination && (document.Context ?? "") === context,
    )?.path;
  let created = run.resumed?.sent ? await existing() : undefined;
  if (!created) {
    await run.checkpoint({ sent: true });
    const answer = await machine.send({
      method: "POST",
      path,
      body: {
        Destination: destination,
        Protocol: protocol,
        Context: context,
        EventTypes: eventTypes ?? ["Alert"],
        HttpHeaders: headers?.length ? headers : undefined,
      },
      secrets: [...secretsIn(destination), ...(headers ?? []).flatMap(Object.values)],
    });
    created = answer.headers.location ?? (await existing());
  }
  if (created) return lastSegment(created);
  throw new CommandFailure(
    "failed",
    `${machine.name} took the subscription, but does not list it. Check the BMC.`,
  );
}

export async function unsubscribe(machine: RedfishMachine, id: string): Promise<boolean> {
  const path = await pathOf(machine, id);
  if (path) await machine.send({ method: "DELETE", path });
  return path !== undefined;
}
