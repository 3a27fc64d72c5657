/**
 * A port's bindings, by host. The active one is the port's own `binding:` attributes. A further one, for a
 * live migration, exists only once it has succeeded, which takes a chassis on its host.
 */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { authorise } from "../conventions/authorising.ts";
import { transact } from "../conventions/batch.ts";
import type { Session } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { memberOf, parseAttribute } from "../conventions/input.ts";
import { find } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { wantedFields } from "../conventions/view.ts";
import { BINDING_FAILED } from "../ports/binding.ts";
import { profile, vnicType } from "../ports/input-schema.ts";
import { portCollection, updatePort } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";

const FILTERS = ["host", "vif_type", "vnic_type", "status"];

const settable = { vnic_type: v.exactOptional(vnicType), profile: v.exactOptional(profile) };
const host = v.pipe(is.string(), v.nonEmpty("it must name a host"));
const project = v.exactOptional(is.string());
const creation = v.strictObject({ host, project_id: project, tenant_id: project, ...settable });
const change = v.strictObject({ host: v.exactOptional(host), ...settable });

const failure = (status: number, type: string, port: Port, where: string, what: string) =>
  fault(status, type, `Binding for port ${port.uuid} ${where} ${what}.`);

const cannotBind = (port: Port, to: string) =>
  failure(
    409,
    "PortBindingError",
    port,
    `on host ${to}`,
    "could not be created or updated: the host has no chassis",
  );

const bindingOf = ({ host_id, vif_type, vnic_type, profile, vif_details }: Port): JsonObject => ({
  host: host_id,
  vif_type,
  vnic_type,
  status: "ACTIVE",
  profile,
  vif_details,
});

function viewOf(session: Session, port: Port): JsonObject {
  const wanted = wantedFields(session);
  return Object.fromEntries(
    Object.entries(bindingOf(port)).filter(([name]) => wanted.length === 0 || wanted.includes(name)),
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

async function portOnAddressedHost(session: Session): Promise<Port> {
  const port = await addressedPort(session);
  if (port.host_id === session.param("id")) return port;
  throw failure(404, "PortBindingNotFound", port, `for host ${session.param("id")}`, "could not be found");
}

export async function listBindings(session: Session): Promise<JsonObject[]> {
  const { searchParams } = session.url;
  const names = [...searchParams.keys()].filter((name) => name !== "fields");
  const unknown = names.filter((name) => !FILTERS.includes(name));
  if (unknown.length > 0) throw invalid(`['${unknown.join("', '")}'] is invalid attribute for filtering`);
  const port = await addressedPort(session);
  const matches = names.every((name) => searchParams.getAll(name).includes(String(bindingOf(port)[name])));
  return matches ? [viewOf(session, port)] : [];
}

export const showBinding = async (session: Session) => viewOf(session, await portOnAddressedHost(session));

export async function createBinding(session: Session): Promise<never> {
  const { host: to } = parseAttribute("binding", creation, memberOf(session.body, "binding"));
  const port = await addressedPort(session);
  if (port.host_id === to)
    throw failure(409, "PortBindingAlreadyExists", port, `on host ${to}`, "already exists");
  throw cannotBind(port, to);
}

export function updateBinding(session: Session): Promise<JsonObject> {
  const { host: to = session.param("id"), ...given } = parseAttribute(
    "binding",
    change,
    memberOf(session.body, "binding"),
  );
  if (given.profile) authorise(session, "update_port:binding:profile", {});
  return transact(session, async (batch) => {
    const port = await updatePort(batch, await portOnAddressedHost(session), { ...given, host_id: to });
    if (port.vif_type === BINDING_FAILED) throw cannotBind(port, to);
    return bindingOf(port);
  });
}

export async function activateBinding(session: Session): Promise<never> {
  const port = await portOnAddressedHost(session);
  throw failure(409, "PortBindingAlreadyActive", port, `on host ${port.host_id}`, "is already active");
}

export async function deleteBinding(session: Session): Promise<never> {
  const port = await portOnAddressedHost(session);
  const reason = "is active. Clear the port's binding:host_id instead";
  throw failure(409, "PortBindingAlreadyActive", port, `on host ${port.host_id}`, reason);
}
