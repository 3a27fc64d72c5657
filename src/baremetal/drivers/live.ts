/** Drivers are the hardware types that connected bridges declare. */
import { machineBridges } from "../../bridges/store.ts";
import type { Database } from "../../db/database.ts";
import { notFound } from "../../errors.ts";
import { hardwareTypes } from "./hardware-types.ts";

export interface Driver {
  name: string;
  hosts: string[];
}

export async function liveDrivers(db: Database): Promise<Driver[]> {
  const connected = (await db.get(machineBridges())).filter((bridge) => bridge.connected);
  const hostsOf = (name: string) =>
    connected.filter((bridge) => bridge.hardware_types.includes(name)).map((bridge) => bridge.name);
  return [...hardwareTypes.keys()]
    .sort()
    .map((name) => ({ name, hosts: hostsOf(name) }))
    .filter(({ hosts }) => hosts.length > 0);
}

export async function findDriver(db: Database, name: string): Promise<Driver> {
  const driver = (await liveDrivers(db)).find((each) => each.name === name);
  if (!driver) throw notFound(`Could not find the following driver(s) or hardware type(s): ${name}.`);
  return driver;
}
