/** Asks both servers the same, and lists where their answers differ without a documented reason. */
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { Rapi } from "../../../cli/import/ganeti-rapi.ts";
import { at } from "../differential/server.ts";

const COLLECTIONS = ["groups", "nodes", "networks", "instances", "filters"];
const UNORDERED = /\.(tags|\w+_list|disk-templates)$|\/tags$/;

/** By the ids of docs/moving-in-ganeti.md and docs/cluster-compatibility.md. */
const DELIBERATE: Record<string, RegExp> = {
  version: /\.(software|vcs)_version$/,
  "absent-features":
    /\.(hvparams\.(xen-\w+|chroot|lxc)$|diskparams\.(blockdev|ext|gluster|rbd)$|gluster_storage_dir$|enabled_data_collectors\.|data_collector_interval\.)/,
  "reported-parameters": /\.(kvm_path|kvm_extra|vnc_bind_address)$/,
  measurements: /\.([md](total|free)|mnode|c(total|nodes|sockets|nos)|sp(total|free)|bootid)$/,
  watermark: /filters.*\.watermark$/,
  "mirror-order": /\.mirrored\.disks\.\d+\.logical_id\.[0134]$/,
  "mirror-parts": /\.disks\.\d+\.children\.\d\.(uuid|iv_name|mode)$/,
};

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;
const inOrder = (list: unknown[]) => list.map((item) => JSON.stringify(item)).sort();

function differences(where: string, theirs: unknown, ours: unknown): string[] {
  if (Object.values(DELIBERATE).some((place) => place.test(where))) return [];
  if (Array.isArray(theirs) && Array.isArray(ours) && UNORDERED.test(where))
    return differences(where, String(inOrder(theirs)), String(inOrder(ours)));
  if (isContainer(theirs) && isContainer(ours))
    return Object.keys({ ...theirs, ...ours }).flatMap((key) =>
      differences(`${where}.${key}`, Object(theirs)[key], Object(ours)[key]),
    );
  // Rackwire keeps milliseconds.
  const isSameTime = /\.[cm]time$/.test(where) && Math.abs(Number(theirs) - Number(ours)) < 0.001;
  if (theirs === ours || isSameTime) return [];
  return [`${where}: Ganeti has ${JSON.stringify(theirs)}, and Rackwire ${JSON.stringify(ours)}`];
}

/** For a job, how it ended. */
async function answerOf(server: Rapi, path: string): Promise<unknown> {
  const answer = await server.get(path, v.unknown());
  if (!path.includes("/info?")) return answer;
  for (; ; await sleep(100)) {
    const job = await server.get(`/2/jobs/${answer}`, v.unknown());
    if (at(job, "end_ts")) return at(job, "opresult");
  }
}

async function everyPath(ganeti: Rapi): Promise<string[]> {
  const paths = ["/2/info", "/2/tags"];
  for (const collection of COLLECTIONS) {
    paths.push(`/2/${collection}`, `/2/${collection}?bulk=1`);
    const more = { nodes: ["/tags", "/role"], instances: ["/tags", "/info?static=1"], filters: [] }[
      collection
    ];
    for (const { uri } of await ganeti.get(`/2/${collection}`, v.array(v.object({ uri: v.string() }))))
      paths.push(...["", ...(more ?? ["/tags"])].map((ending) => uri + ending));
  }
  return paths;
}

export async function compare(ganeti: Rapi, rackwire: Rapi): Promise<{ asked: number; problems: string[] }> {
  const paths = await everyPath(ganeti);
  const problems = [];
  for (const path of paths)
    problems.push(...differences(path, await answerOf(ganeti, path), await answerOf(rackwire, path)));
  return { asked: paths.length, problems };
}
