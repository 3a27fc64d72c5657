/** All that happened to one machine, port or guest, whichever API it happened in. */
import { nodeSubject } from "../baremetal/interface.ts";
import type { Subject, Viewer } from "../changelog/audience.ts";
import { guestSubject, hostsOnMachine } from "../cluster/interface.ts";
import { notFound } from "../errors.ts";
import type { Call } from "../http/route.ts";
import { portSubject } from "../network/interface.ts";
import type { Event } from "./event-schema.ts";
import { listEvents } from "./listing.ts";
import type { ListQuery } from "./query-schema.ts";
import type { Reader } from "./reader.ts";

export const SUBJECTS = {
  async node(viewer: Viewer, ident: string): Promise<Subject | undefined> {
    const node = await nodeSubject(viewer, ident);
    return node && { ...node, aliases: await hostsOnMachine(viewer, node) };
  },
  port: portSubject,
  instance: guestSubject,
};

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A job has an entry for each step, and a host one for each change in its free space. */
const isNoise = ({ type, payload }: Event): boolean =>
  type === "cluster.node.report" ||
  (type.startsWith("cluster.job.") && payload.status === payload.previous_status && !payload.message);

export async function timeline(call: Call, reader: Reader, kind: keyof typeof SUBJECTS, query: ListQuery) {
  const ident = call.param("ident");
  const missing = () => notFound(`There is no ${kind} ${ident}.`);
  const found = await SUBJECTS[kind](reader.viewer, ident);
  // What has been deleted is still known by its id, to those who may see its events.
  if (!found && !UUID.test(ident)) throw missing();
  const { id, name, aliases = [] }: Subject = found ?? { id: ident.toLowerCase(), name: null };
  if (!found) {
    const own = await listEvents(call, reader, { resource_id: id, limit: 1 });
    if (own.events.length === 0) throw missing();
  }
  const page = await listEvents(call, reader, query, { about: [id, ...aliases], isNoise });
  return { subject: { kind, id, name }, ...page };
}
