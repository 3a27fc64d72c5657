/**
 * What a bridge asks of the control plane over HTTPS. Every call carries
 * `Authorization: Bearer <the bridge's token>`; an unknown or revoked token gets 401.
 */
import * as v from "valibot";
import { BOOT_STAGES } from "./boot-commands.ts";

export const UplinkPath = {
  /** GET, upgraded to the WebSocket. */
  tunnel: "/rackwire/v1/uplink/tunnel",
  /** POST `reports`; 204. Reports are safe to repeat. */
  reports: "/rackwire/v1/uplink/reports",
  /** GET, with `?marker=` for later pages; `machines`, or 304 if `If-None-Match` has the current ETag. */
  machines: "/rackwire/v1/uplink/machines",
  /** GET with `/<node uuid>`; `configDrive`. */
  configDrives: "/rackwire/v1/uplink/config-drives",
} as const;

/** On a relayed ramdisk call: the address that the call came from. */
export const PEER_HEADER = "X-Rackwire-Peer";

export const MAX_REPORTS = 100;

export const report = v.variant("type", [
  /** After each welcome, so that the work that waited for this bridge goes on. */
  v.object({ type: v.literal("connected") }),
  /** A command that had answered `running` has ended; repeating it gives the outcome. */
  v.object({ type: v.literal("finished"), node: v.pipe(v.string(), v.uuid()) }),
  /** A machine that is to boot the agent has come this far. */
  v.object({
    type: v.literal("boot-stage"),
    node: v.pipe(v.string(), v.uuid()),
    stage: v.picklist(BOOT_STAGES),
  }),
]);

export const reports = v.object({ reports: v.pipe(v.array(report), v.maxLength(MAX_REPORTS)) });

/** The MAC addresses enrolled in the bridge's conductor group: those that DHCP may answer. */
export const machines = v.object({ macs: v.array(v.string()), next: v.nullable(v.string()) });

export const configDrive = v.variant("type", [
  /** Base64 of a gzipped disk image. */
  v.object({ type: v.literal("image"), base64: v.string() }),
  /** Where such an image can be downloaded. */
  v.object({ type: v.literal("url"), url: v.string() }),
  /** Paths and their text, for an ISO 9660 image labelled `config-2`. */
  v.object({ type: v.literal("files"), files: v.record(v.string(), v.string()) }),
]);

export type Report = v.InferOutput<typeof report>;
export type ConfigDrive = v.InferOutput<typeof configDrive>;
