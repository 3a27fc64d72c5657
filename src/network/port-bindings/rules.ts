/**
 * A port's bindings, by host. The active one is the port's own `binding:` attributes. A further one, for a
 * live migration, exists only once it has succeeded, which takes a chassis on its host.
 */
import { eq, sql } from "drizzle-orm";
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { authorise } from "../conventions/authorising.ts";
import { transact } from "../conventions/batch.ts";
import { type Batch, extend, type Session } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { memberOf, parseAttribute } from "../conventions/input.ts";
import { find } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { wantedFields } from "../conventions/view.ts";
import { bind } from "../ports/binding.ts";
import { profile, vnicType } from "../ports/input-schema.ts";
import { BINDING_FAILED, UNBOUND } from "../ports/ovn-support.ts";
import { portCollection, updatePort } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { type InactiveBinding, inactiveBindings } from "./store.ts";

export const FILTERS = ["host", "vif_type", "vnic_type", "status"];

const settable = { vnic_type: v.exactOptional(vnicType), profile: v.exactOptional(profile) };
const host = v.pipe(is.string(), v.nonEmpty("it must name a host"));
const project = v.exactOptional(is.string());
export const bindingCreation = v.strictObject({ host, project_id: project, tenant_id: project, ...settable });
export const bindingChange = v.strictObject({ host: v.exactOptional(host), ...settable });

const failure = (status: number, type: string, port: Port, where: string, what: string) =>
  fault(status, type, `Binding for port ${port.uuid} ${where} ${what}.`);

const cannotBind = (port: Port, to: string) =>
  failure(
    409,
    "PortBindingError",
    port,
    `on host ${to}`,
    "could not be created or updated: the host has no live chassis that reaches the network",
  );

type Binding = Pick<InactiveBinding, "host_id" | "vnic_type" | "profile" | "vif_type" | "vif_details">;

const { table } = inactiveBindings;

const partsOf = ({ host_id, vnic_type, profile, vif_type, vif_details }: Binding): Binding => ({
  host_id,
  vnic_type,
  profile,
  vif_type,
  vif_details,
});

function bindingOf(port: Port, binding: Binding): JsonObject {
  const { host_id, ...rest } = partsOf(binding);
  // Upstream shows this only on the port.
  const { bound_drivers: _, ...vif_details } = binding.vif_details;
  return { host: host_id, status: host_id === port.host_id ? "ACTIVE" : "INACTIVE", ...rest, vif_details };
}

function trimmed(session: Session, view: JsonObject): JsonObject {
  const wanted = wantedFields(session);
  return Object.fromEntries(
    Object.entries(view).filter(([name]) => wanted.length === 0 || wanted.includes(name)),
  );
}

async function addressedPort(session: Session): Promise<Port> {
  const port = await find(session, portCollection, session.param("parent"));
  if (/^(compute|manila):/.test(port.device_owner)) return port;
  throw badRequest(
    "port",
    `Invalid port ${port.uuid}. Operation only valid on compute and shared filesystem ports`,
  );
}

/** The active one first. */
const allOf = async ({ db }: Session, port: Port): Promise<Binding[]> => [
  port,
  ...(await db.get(inactiveBindings.all(eq(table.port_id, port.uuid)))),
];

async function addressedBinding(session: Session): Promise<{ port: Port; binding: Binding }> {
  const [port, id] = [await addressedPort(session), session.param("id")];
  const binding = (await allOf(session, port)).find((each) => each.host_id === id);
  if (binding) return { port, binding };
  throw failure(404, "PortBindingNotFound", port, `for host ${id}`, "could not be found");
}

async function checkFree(session: Session, port: Port, to: string): Promise<void> {
  if ((await allOf(session, port)).some((each) => each.host_id === to))
    throw failure(409, "PortBindingAlreadyExists", port, `on host ${to}`, "already exists");
}

function drop(batch: Batch, port: Port, from: string): void {
  batch.unchanged(portCollection, [port]);
  batch.touch(portCollection, [port.uuid]);
  batch.write(sql`delete from ${table} where port_id = ${port.uuid} and host_id = ${from}`);
}

const stored = (port: Port, binding: Binding) =>
  inactiveBindings.insert(inactiveBindings.build({ port_id: port.uuid, ...partsOf(binding) }));

/** Puts an inactive binding in place of the one on that host, if it succeeds. */
async function prepare(
  batch: Batch,
  port: Port,
  replaced: string,
  wanted: Partial<Binding>,
): Promise<JsonObject> {
  const binding = { ...port, ...wanted };
  await bind(batch, [binding]);
  if (binding.vif_type === BINDING_FAILED) throw cannotBind(port, binding.host_id);
  drop(batch, port, replaced);
  batch.write(stored(port, binding));
  return bindingOf(port, binding);
}

export async function listBindings(session: Session): Promise<JsonObject[]> {
  const { searchParams } = session.url;
  const names = [...searchParams.keys()].filter((name) => name !== "fields");
  const unknown = names.filter((name) => !FILTERS.includes(name));
  if (unknown.length > 0) throw invalid(`['${unknown.join("', '")}'] is invalid attribute for filtering`);
  const port = await addressedPort(session);
  return (await allOf(session, port))
    .map((binding) => bindingOf(port, binding))
    .filter((view) => names.every((name) => searchParams.getAll(name).includes(String(view[name]))))
    .map((view) => trimmed(session, view));
}

export async function showBinding(session: Session): Promise<JsonObject> {
  const { port, binding } = await addressedBinding(session);
  return trimmed(session, bindingOf(port, binding));
}

export function createBinding(session: Session): Promise<JsonObject> {
  const asked = parseAttribute("binding", bindingCreation, memberOf(session.body, "binding"));
  const { host: to, vnic_type = "normal", profile = {} } = asked;
  return transact(session, async (batch) => {
    const port = await addressedPort(session);
    await checkFree(session, port, to);
    return prepare(batch, port, to, { host_id: to, vnic_type, profile });
  });
}

export function updateBinding(session: Session): Promise<JsonObject> {
  const from = session.param("id");
  const { host: to = from, ...given } = parseAttribute(
    "binding",
    bindingChange,
    memberOf(session.body, "binding"),
  );
  if (given.profile) authorise(session, "update_port:binding:profile", {});
  return transact(session, async (batch) => {
    const { port, binding } = await addressedBinding(session);
    if (to !== from) await checkFree(session, port, to);
    if (binding !== port) return prepare(batch, port, from, { ...partsOf(binding), ...given, host_id: to });
    const after = await updatePort(batch, port, { ...given, host_id: to });
    if (after.vif_type === BINDING_FAILED) throw cannotBind(port, to);
    return bindingOf(after, after);
  });
}

/** The one that was active stays, unbound, until it is deleted. */
export const activateBinding = (session: Session): Promise<JsonObject> =>
  transact(session, async (batch) => {
    const { port, binding } = await addressedBinding(session);
    if (binding === port)
      throw failure(409, "PortBindingAlreadyActive", port, `on host ${port.host_id}`, "is already active");
    const wanted = { ...port, ...partsOf(binding), status: "DOWN" as const };
    // Going back to a former host needs that one's binding made again.
    if (wanted.vif_type === UNBOUND) await bind(batch, [wanted]);
    if (wanted.vif_type === BINDING_FAILED) throw cannotBind(port, wanted.host_id);
    const after = await updatePort(batch, port, { ...partsOf(wanted), status: wanted.status });
    if (port.host_id) batch.write(stored(port, { ...port, vif_type: UNBOUND, vif_details: {} }));
    return bindingOf(after, after);
  });

export const deleteBinding = (session: Session): Promise<void> =>
  transact(session, async (batch) => {
    const { port, binding } = await addressedBinding(session);
    if (binding !== port) return drop(batch, port, binding.host_id);
    const reason = "is active. Clear the port's binding:host_id instead";
    throw failure(409, "PortBindingAlreadyActive", port, `on host ${port.host_id}`, reason);
  });

export const bindingsOfPorts = extend(portCollection, {
  afterUpdate(batch, { before, row }) {
    if (row.host_id !== before.host_id) drop(batch, before, row.host_id);
  },
  beforeDelete(batch, rows) {
    const ids = rows.map((row) => row.uuid);
    batch.write(sql`delete from ${table} where ${isAmong(table.port_id, ids)}`);
  },
});
