import type { HostCommandName } from "../../../src/bridges/protocol/commands.ts";
import type { Handlers } from "../../handler.ts";
import { findVolumes, volumePath } from "../disks/lvm.ts";
import { runTool } from "../disks/tool.ts";
import type { HostBasics } from "../host.ts";
import { type Offer, offer, receive } from "./channel.ts";
import { readSource, writeSink } from "./ends.ts";
import { discardDraft, finishExport, listExports, readExport, removeExport } from "./exports.ts";

type Name = Extract<HostCommandName, `${"exports" | "transfer"}.${string}`>;

const nothing = () => ({});

export function startTransfers(hostOf: (name: string) => HostBasics) {
  const offers = new Map<string, Offer>();
  const withdraw = async (id: string) => {
    await offers.get(id)?.close();
    offers.delete(id);
  };
  const handlers: Handlers<Name> = {
    "exports.list": async ({ host }) => ({ names: await listExports(hostOf(host)) }),
    "exports.read": ({ host, path }) => readExport(hostOf(host), path),
    "exports.finish": (args, run) => finishExport(hostOf(args.host), args, run).then(nothing),
    "exports.discard": ({ host, instance }) => discardDraft(hostOf(host), instance).then(nothing),
    "exports.remove": ({ host, name }) => removeExport(hostOf(host), name).then(nothing),
    async "exports.snapshot"({ host: hostName, vg, origin, name, size }) {
      const host = hostOf(hostName);
      const path = volumePath(host, { vg, name: origin });
      if (!(await findVolumes(host))({ vg, name }))
        await runTool("lvm", "lvcreate", "--yes", "--snapshot", `--size=${size}m`, `--name=${name}`, path);
      return {};
    },
    async "transfer.offer"({ host: name, id, source, ...channel }) {
      const host = hostOf(name);
      await withdraw(id);
      const made = await offer(channel, (signal) => readSource(host, source, signal));
      offers.set(id, made);
      return { port: made.port };
    },
    "transfer.withdraw": ({ id }) => withdraw(id).then(nothing),
    async "transfer.fetch"({ host, from, sink }, run) {
      const data =
        "source" in from ? readSource(hostOf(from.host), from.source, run.signal) : receive(from, run.signal);
      await writeSink(hostOf(host), sink, data, run);
      return {};
    },
  };
  return { handlers, stop: () => Promise.all([...offers.keys()].map(withdraw)) };
}
