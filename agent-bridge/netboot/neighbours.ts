import { readFile } from "node:fs/promises";
import { plainAddress } from "../networks.ts";

/** The Ethernet address to which this host sends an IPv4 peer's packets, if the peer is on one of its links. */
export async function macOfNeighbour(address: string): Promise<string | undefined> {
  const table = await readFile("/proc/net/arp", "utf8").catch(() => "");
  const rows = table.split("\n").map((line) => line.split(/\s+/));
  return rows.find(([ip, , flags]) => ip === plainAddress(address) && flags !== "0x0")?.[3];
}
