/** The `fake` hypervisor: a guest is only a line in a file. */
import { join } from "node:path";
import * as v from "valibot";
import { sighting } from "../../../src/bridges/protocol/guests.ts";
import { readState, StateFile } from "../../state-file.ts";
import type { HostBasics } from "../host.ts";
import type { HypervisorDriver } from "./driver.ts";

export async function openFake({ directory, log }: HostBasics): Promise<HypervisorDriver> {
  const path = join(directory, "fake-guests.json");
  const stored = (await readState(path, v.array(v.omit(sighting, ["at"])), log)) ?? [];
  const guests = new Map(stored.map((guest) => [guest.uuid, guest]));
  const file = new StateFile(path, () => JSON.stringify([...guests.values()]));
  return {
    list: async () => [...guests.values()],
    async start({ uuid, memory, vcpus }) {
      if (!guests.has(uuid)) guests.set(uuid, { uuid, state: "running", memory, vcpus });
      await file.save();
    },
    async stop(uuid) {
      guests.delete(uuid);
      await file.save();
    },
    close: async () => {},
  };
}
