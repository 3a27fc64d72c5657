/** An export's config.ini: the instance that its dumps belong to. */
import * as v from "valibot";
import { sameJson } from "../../json.ts";
import type { Cluster } from "../config/store.ts";
import { refused } from "../conventions/errors.ts";
import { MAX_DISKS } from "../disks/request.ts";
import type { Instance } from "../instances/store.ts";
import { CLUSTER_WIDE } from "../parameters/checking.ts";
import {
  backendParameters,
  hypervisorParameters,
  nicParameters,
  osParameters,
} from "../parameters/filled.ts";
import { shown } from "../parameters/typing.ts";
import { formatIni, type Ini, parseIni } from "./ini.ts";

const VERSION = "0";
const MOST_NICS = 64;

type Texts = Record<string, string>;

const asTexts = (values: object, prefix = ""): Texts =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [prefix + key, shown(value)]));

const sectionOf = (ini: Ini, title: string): Texts => Object.fromEntries(ini.get(title) ?? []);

const asRead = (values: Texts) => sectionOf(parseIni(formatIni({ values })), "values");

/**
 * The format drops a value's indentation and its lines that begin with `#`, which user data needs. So a
 * section that would not read back whole is repeated as JSON under `[exact]`, which Ganeti ignores.
 */
const exactly = (sections: Record<string, Texts>): Texts =>
  asTexts(
    Object.fromEntries(Object.entries(sections).filter(([, values]) => !sameJson(asRead(values), values))),
  );

const exactSection = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string()));

/** What someone has edited since goes before its exact form. */
function readExactly(ini: Ini, title: string): Texts {
  const values = new Map(ini.get(title));
  const exact = v.parse(v.fallback(exactSection, {}), ini.get("exact")?.get(title));
  for (const [key, value] of Object.entries(exact)) {
    const plainKey = key.toLowerCase();
    if (!values.has(plainKey) || values.get(plainKey) !== asRead({ key: value }).key) continue;
    values.delete(plainKey);
    values.set(key, value);
  }
  return Object.fromEntries(values);
}

export function writeManifest(cluster: Cluster, instance: Instance, os_private: Texts): string {
  const { name, hypervisor, disks, nics } = instance;
  const backend = backendParameters(cluster, instance);
  const { maxmem, minmem, vcpus } = backend;
  const hvparams = Object.entries(hypervisorParameters(cluster, instance));
  const osparams = Object.entries(osParameters(cluster, instance));
  const parameters = {
    os: Object.fromEntries(osparams.filter(([key]) => !Object.hasOwn(os_private, key))),
    os_private,
  };
  const devices = [
    ...nics.map((nic, index) => {
      const { mac, ip, network, name } = nic;
      return asTexts({ mac, ip, network, name, ...nicParameters(cluster, nic) }, `nic${index}_`);
    }),
    ...disks.map(({ uuid, size, name }, index) =>
      asTexts({ ivname: `disk/${index}`, dump: uuid, size, name }, `disk${index}_`),
    ),
  ];
  const own = {
    name,
    maxmem,
    minmem,
    memory: maxmem,
    vcpus,
    disk_template: instance.disk_template,
    hypervisor,
  };
  const counts = { nic_count: nics.length, disk_count: disks.length };
  return formatIni({
    export: asTexts({
      version: VERSION,
      timestamp: Math.floor(Date.now() / 1000),
      source: instance.primary_node,
      os: instance.os,
      compression: "none",
    }),
    instance: Object.assign(asTexts({ ...own, tags: instance.tags.join(" "), ...counts }), ...devices),
    hypervisor: asTexts(Object.fromEntries(hvparams.filter(([key]) => !CLUSTER_WIDE.includes(key)))),
    backend: asTexts(backend),
    ...parameters,
    exact: exactly(parameters),
  });
}

const corrupted = (why: string) => refused("environment_error", `Corrupted export config: ${why}`);

/** Python's `None` is no value. */
const present = (text: string | undefined) => (!text || text.toLowerCase() === "none" ? undefined : text);

export function readManifest(text: string) {
  const ini = parseIni(text);
  const [head, own] = [ini.get("export"), ini.get("instance")];
  const name = own?.get("name");
  if (!head || !own || !name) throw corrupted("it lacks [export], [instance] or the instance's name");
  if (head.get("version") !== VERSION)
    throw refused("environment_error", `Wrong export version ${head.get("version")} (wanted ${VERSION})`);
  const devices = (kind: string, most: number, known: string) =>
    Array.from(
      { length: most },
      (_, index) => (key: string) => present(own.get(`${kind}${index}_${key}`)),
    ).filter((value) => value(known));
  const disks = devices("disk", MAX_DISKS, "size").map((value) => {
    const dump = value("dump");
    if (!dump || dump.includes("/")) throw corrupted("a disk's dump must be the name of a file beside it");
    return { size: value("size"), name: value("name"), dump };
  });
  const declared = own.get("disk_count") ?? String(disks.length);
  if (Number(declared) !== disks.length) throw corrupted(`it describes ${disks.length} of ${declared} disks`);
  const nics = devices("nic", MOST_NICS, "mac").map((value) => {
    const network = value("network");
    // A network decides these three.
    const [mode, link, vlan] = ["mode", "link", "vlan"].map((key) => (network ? undefined : value(key)));
    return { mac: value("mac"), ip: value("ip"), name: value("name"), network, mode, link, vlan };
  });
  const oldBackend = [...own].filter(([key]) => ["memory", "maxmem", "minmem", "vcpus"].includes(key));
  const { memory, ...backend } = Object.fromEntries(ini.get("backend") ?? oldBackend);
  return {
    name,
    os: present(head.get("os")),
    hypervisor: present(own.get("hypervisor")),
    tags: own.get("tags")?.match(/\S+/g) ?? [],
    disks,
    nics,
    hvparams: sectionOf(ini, "hypervisor"),
    beparams: { ...(memory && { maxmem: memory, minmem: memory }), ...backend },
    osparams: readExactly(ini, "os"),
    privateParameters: readExactly(ini, "os_private"),
  };
}

export type Manifest = ReturnType<typeof readManifest>;
