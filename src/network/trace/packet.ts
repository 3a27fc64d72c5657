import { ipOf } from "../addresses/ip.ts";
import type { PROTOCOLS } from "./answer-schema.ts";

export interface End {
  /** In its canonical text. */
  address: string;
  /** 0 for ICMP. */
  port: number;
}

/** For ICMP, an echo request or its reply. */
export interface Packet {
  protocol: (typeof PROTOCOLS)[number];
  source: End;
  destination: End;
  isReply: boolean;
}

export const versionOf = (packet: Packet) => ipOf(packet.destination.address).version;

export const replyTo = ({ protocol, source, destination }: Packet): Packet => ({
  protocol,
  source: destination,
  destination: source,
  isReply: true,
});

export const describeEnd = ({ address, port }: End): string =>
  port === 0 ? address : `${address.includes(":") ? `[${address}]` : address}:${port}`;

export const describe = ({ protocol, source, destination }: Packet): string =>
  `${protocol} from ${describeEnd(source)} to ${describeEnd(destination)}`;
