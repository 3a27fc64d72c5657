/** All that happened to one machine, port or guest, whichever API it happened in. */
import { nodeSubject } from "../baremetal/interface.ts";
import type { Subject, Viewer } from "../changelog/audience.ts";
import { guestSubject, hostsOnMachine, spellings } from "../cluster/interface.ts";
import { notFound } from "../errors.ts";
import type { Call } from "../http/route.ts";
import { portSubject } from "../network/interface.ts";
import type { Event } from "./event-schema.ts";
import { listEvents } from "./listing.ts";
import type { ListQuery } from "./query-schema.ts";
import type { Reader } from "./reader.ts";

const SUBJECTS = {
  async node(viewer: Viewer, ident: string): Promise<Subject | undefined> {
    const node = await nodeSubject(viewer, ident);
    return node && { ...node, aliases: await hostsOnMachine(viewer, node) };
  },
  port: portSubject,
  instance: guestSubject,
};

type Kind = keyof typeof SUBJECTS;

const OWN_TYPES: Record<Kind, string[]> = {
  node: ["baremetal.node.*", "rackwire.node.*"],
  port: ["port.*"],
  instance: ["cluster.instance.*"],
};

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A job has an entry for each step, and a host one for each change in its free space. */
const isNoise = ({ type, payload }: Event): boolean =>
  type === "cluster.node.report" ||
  (type.startsWith("cluster.job.") && payload.status === payload.previous_status && !payload.message);

/** What has been deleted is still known by its id and its last name, to those who may see its events. */
async function formerSubject(
  call: Call,
  reader: Reader,
  kind: Kind,
  id: string,
): Promise<Subject | undefined> {
  if (!UUID.test(id)) return undefined;
  const { events } = await listEvents(call, reader, { resource_id: id, type: OWN_TYPES[kind], limit: 1 });
  const name = events[0]?.resource_name;
  if (name === undefined) return undefined;
  return { id, name, aliases: kind === "instance" && name ? spellings(name) : [] };
}

export async function timeline(call: Call, reader: Reader, kind: Kind, query: ListQuery) {
  const ident = call.param("ident");
  const found =
    (await SUBJECTS[kind](reader.viewer, ident)) ??
    (await formerSubject(call, reader, kind, ident.toLowerCase()));
  if (!found) throw notFound(`There is no ${kind} ${ident}.`);
  const { id, name, aliases = [] } = found;
  const page = await listEvents(call, reader, query, { about: [id, ...aliases], isNoise });
  return { subject: { kind, id, name }, ...page };
}
