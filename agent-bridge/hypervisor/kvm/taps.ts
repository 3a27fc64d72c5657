/** Joins a guest's tap devices to the links that the bridge's config allows. */
import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import * as v from "valibot";
import type { GuestNic } from "../../../src/bridges/protocol/guests.ts";
import { refused } from "../../handler.ts";
import { runTool } from "../disks/tool.ts";
import type { HostBasics } from "../host.ts";

export const tapName = ({ directory }: HostBasics, { uuid }: GuestNic) =>
  `tap${createHash("sha256").update(`${directory}/${uuid}`).digest("hex").slice(0, 12)}`;

const ovs = (...args: string[]) => runTool("ovs-vsctl", "--timeout=30", ...args);
const isOnOvs = (nic: GuestNic) => nic.port !== undefined || nic.mode === "openvswitch";

/** A routed NIC's link is a routing table. */
const linkOf = ({ mode, link }: GuestNic) => link || (mode === "routed" ? "main" : "");

/** An access VLAN, then trunks: `.10:20:30`. */
function vlansOf({ vlan }: GuestNic) {
  const [access = "", ...trunks] = vlan.replace(/^\./, "").split(":");
  const isId = (id: string) => /^\d{1,4}$/.test(id) && Number(id) >= 1 && Number(id) <= 4094;
  if (![...(access ? [access] : []), ...trunks].every(isId)) throw refused(`The VLAN '${vlan}' is invalid.`);
  return { access: access && String(Number(access)), trunks: trunks.map((id) => String(Number(id))) };
}

export function checkNic({ config }: HostBasics, nic: GuestNic): void {
  if (nic.port) return;
  if (!config.links.includes(linkOf(nic)))
    throw refused(
      `The link '${linkOf(nic)}' is not allowed on this host. Check links in the bridge's config.`,
    );
  if (nic.mode === "routed" && !nic.ip) throw refused("Routed NIC but no IP address specified");
  if (nic.mode === "routed" && nic.vlan) throw refused("A routed NIC cannot have a VLAN.");
  vlansOf(nic);
}

/** A routing table is there as soon as it is named. */
export async function requireLink({ config }: HostBasics, nic: GuestNic): Promise<void> {
  if (isOnOvs(nic)) await ovs("list-ports", nic.port ? config.integration_bridge : nic.link);
  else if (nic.mode === "bridged") await runTool("ip", "link", "show", "dev", nic.link);
}

const linkFacts = v.pipe(
  v.string(),
  v.parseJson(),
  v.tuple([
    v.object({
      mtu: v.number(),
      linkinfo: v.optional(
        v.object({
          info_data: v.optional(
            v.object({ vlan_filtering: v.optional(v.number()), vlan_default_pvid: v.optional(v.number()) }),
          ),
        }),
      ),
    }),
  ]),
);

async function toBridge(tap: string, nic: GuestNic): Promise<void> {
  const shown = await runTool("ip", "-json", "-details", "link", "show", "dev", nic.link);
  const [{ mtu, linkinfo }] = v.parse(linkFacts, shown);
  const { vlan_filtering, vlan_default_pvid } = linkinfo?.info_data ?? {};
  if (nic.vlan && !vlan_filtering) throw refused(`The bridge ${nic.link} has VLAN filtering disabled.`);
  // A bridge takes the lowest address among its ports, and must not take one that may leave.
  await runTool(
    "ip",
    "link",
    "set",
    "dev",
    tap,
    "address",
    `fe${nic.mac.slice(2)}`,
    "mtu",
    mtu,
    "master",
    nic.link,
  );
  if (!nic.vlan) return;
  const { access, trunks } = vlansOf(nic);
  if (vlan_default_pvid) await runTool("bridge", "vlan", "del", "dev", tap, "vid", vlan_default_pvid);
  if (access) await runTool("bridge", "vlan", "add", "dev", tap, "vid", access, "pvid", "untagged");
  for (const id of trunks) await runTool("bridge", "vlan", "add", "dev", tap, "vid", id);
}

function toSwitch({ config }: HostBasics, tap: string, nic: GuestNic): Promise<string> {
  const adding = ["--if-exists", "del-port", tap, "--", "add-port"];
  if (nic.port) {
    const ids = [`external_ids:iface-id="${nic.port}"`, `external_ids:attached-mac="${nic.mac}"`];
    return ovs(...adding, config.integration_bridge, tap, "--", "set", "interface", tap, ...ids);
  }
  const { access, trunks } = vlansOf(nic);
  const columns = [
    ...(access ? [`tag=${access}`] : []),
    ...(trunks.length > 0 ? [`trunks=${trunks.join(",")}`] : []),
    ...(access && trunks.length > 0 ? ["vlan_mode=native-untagged"] : []),
  ];
  return ovs(...adding, nic.link, tap, ...columns);
}

const family = ({ ip }: GuestNic) => (isIPv6(ip ?? "") ? "-6" : "-4");

/** A rule outlives its device. */
const dropRule = (tap: string, nic: GuestNic) =>
  runTool("ip", family(nic), "rule", "del", "iif", tap).catch(() => {});

async function route(tap: string, nic: GuestNic): Promise<void> {
  const table = ["table", linkOf(nic)];
  await dropRule(tap, nic);
  await runTool("ip", family(nic), "rule", "add", "iif", tap, ...table);
  await runTool("ip", "route", "replace", nic.ip ?? "", ...table, "proto", "static", "dev", tap);
  const [folder, proxy] = family(nic) === "-6" ? ["ipv6", "proxy_ndp"] : ["ipv4", "proxy_arp"];
  for (const name of [proxy, "forwarding"])
    await writeFile(`/proc/sys/net/${folder}/conf/${tap}/${name}`, "1");
}

export async function plugTap(host: HostBasics, nic: GuestNic): Promise<void> {
  const tap = tapName(host, nic);
  const isRouted = !nic.port && nic.mode === "routed";
  // With a link-local address of its own, the host could be reached from a guest's network.
  if (!isRouted) await runTool("ip", "link", "set", "dev", tap, "addrgenmode", "none").catch(() => {});
  await runTool("ip", "link", "set", "dev", tap, "up");
  if (isOnOvs(nic)) await toSwitch(host, tap, nic);
  else await (isRouted ? route : toBridge)(tap, nic);
}

/** Takes away what does not go with the device. */
export async function unplugTap(host: HostBasics, nic: GuestNic): Promise<void> {
  const tap = tapName(host, nic);
  if (isOnOvs(nic))
    await ovs("--no-wait", "--if-exists", "del-port", tap).catch((error: Error) =>
      host.log.warn("Cannot take a guest's port off Open vSwitch", { port: tap, cause: error.message }),
    );
  else if (nic.mode === "routed") await dropRule(tap, nic);
}
