/** The `fake` hypervisor: a guest is only a line in a file. */
import { join } from "node:path";
import * as v from "valibot";
import { count, type GuestState, type Runtime, sighting } from "../../../src/bridges/protocol/guests.ts";
import { readState, StateFile } from "../../state-file.ts";
import type { HostBasics } from "../host.ts";
import type { HypervisorDriver, Presence } from "./driver.ts";

/** `at` is when it began. */
const storedGuest = v.object({ ...sighting.entries, at: v.optional(count, 0) });

export async function openFake({ directory, log }: HostBasics): Promise<HypervisorDriver> {
  const path = join(directory, "fake-guests.json");
  const stored = (await readState(path, v.array(storedGuest), log)) ?? [];
  const guests = new Map(stored.map((guest) => [guest.uuid, guest]));
  const file = new StateFile(path, () => JSON.stringify([...guests.values()]));
  const add = ({ uuid, memory, vcpus }: Runtime["guest"], state: GuestState) => {
    if (!guests.has(uuid)) guests.set(uuid, { uuid, state, memory, vcpus, at: Date.now() });
    return file.save();
  };
  const update = async (uuid: string, values: Partial<Presence>) => {
    const guest = guests.get(uuid);
    if (guest) Object.assign(guest, values);
    await file.save();
  };
  const stop = (uuid: string) => {
    guests.delete(uuid);
    return file.save();
  };
  return {
    list: async () => [...guests.values()].map(({ at: _at, ...guest }) => guest),
    start: (guest) => add(guest, "running"),
    stop,
    restart: async () => {},
    async evict(uuid, seenAt) {
      if ((guests.get(uuid)?.at ?? 0) <= seenAt) await stop(uuid);
    },
    runtime(uuid) {
      const found = guests.get(uuid);
      if (!found) return undefined;
      const { memory, vcpus } = found;
      return {
        guest: { uuid, name: uuid, hypervisor: "fake", memory, vcpus, hvparams: {}, disks: [], nics: [] },
        machine: "fake",
        accelerator: "tcg",
        places: {},
      };
    },
    receive: ({ guest }) => add(guest, "paused"),
    pause: (uuid) => update(uuid, { state: "paused" }),
    resume: (uuid) => update(uuid, { state: "running" }),
    balloon: (uuid, memory) => update(uuid, { memory }),
    close: async () => {},
  };
}
