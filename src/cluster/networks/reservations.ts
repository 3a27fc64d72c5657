import { cidrOf, formatIp } from "../../network/interface.ts";
import { holdsAddress } from "./addresses.ts";
import type { Network } from "./store.ts";

/** A change to the addresses that a pool does not give out. Each method says what is wrong, if anything is. */
export class Reservations {
  readonly #network: string;
  readonly #reserved: Set<string>;

  constructor({ network, reserved }: Pick<Network, "network" | "reserved">) {
    this.#network = network;
    this.#reserved = new Set(reserved);
  }

  /** Those of a new network: its first and last address. */
  static ofNew(network: string): Reservations {
    const { first, last } = cidrOf(network);
    return new Reservations({
      network,
      reserved: [first, last].map((value) => formatIp({ version: 4, value })),
    });
  }

  reserve(ip: string): string | undefined {
    if (!holdsAddress(this.#network, ip)) return `${this.#network} does not contain ${ip}`;
    if (this.#reserved.has(ip)) return `IP ${ip} is already externally reserved`;
    this.#reserved.add(ip);
    return undefined;
  }

  release(ip: string): string | undefined {
    if (!holdsAddress(this.#network, ip)) return `${this.#network} does not contain ${ip}`;
    return this.#reserved.delete(ip) ? undefined : `IP ${ip} is not externally reserved`;
  }

  inOrder(): string[] {
    const values = [...this.#reserved]
      .map((ip) => cidrOf(ip).first)
      .sort((one, other) => Number(one - other));
    return values.map((value) => formatIp({ version: 4, value }));
  }
}
