import * as v from "valibot";
import { expect, test } from "vitest";
import { CommandFailure } from "../../../agent-bridge/handler.ts";
import { commandLine } from "../../../agent-bridge/hypervisor/kvm/command-line.ts";
import { findResources, newRuntime, parametersOf } from "../../../agent-bridge/hypervisor/kvm/resources.ts";
import { guest as guestSchema } from "../../../src/bridges/protocol/guests.ts";
import { HYPERVISOR_DEFAULTS } from "../../../src/bridges/protocol/hypervisor-parameters.ts";
import { Random } from "../../conformance/random.ts";

const MARK = "smuggled";
const STARTS = ["", "host", "pc", "en-us", "/dev/vda1", import.meta.filename];
const JOINTS = [" -", ",", ",,,", ",file=/", '","', "\n-", "\0", ":", "/../", " ", "=", "\\"];

const host = { config: { name: "one", boot_paths: [import.meta.dirname], links: ["br0"] } };
const random = new Random(process.env.FUZZ_SEED ?? "1");
const nic = {
  uuid: random.uuid(),
  mac: "aa:00:00:00:00:01",
  ip: null,
  mode: "bridged",
  link: "br0",
  vlan: "",
};
const hvparams = { ...HYPERVISOR_DEFAULTS.kvm, kvm_flag: "disabled", kernel_path: import.meta.filename };
const good = {
  uuid: random.uuid(),
  name: "web",
  hypervisor: "kvm",
  memory: 128,
  vcpus: 1,
  hvparams,
  disks: [],
  nics: [nic],
};

/** As the bridge makes them from a command. Undefined if it refuses. */
async function argumentsOf(guest) {
  if (!v.is(guestSchema, guest)) return undefined;
  try {
    const runtime = await newRuntime(guest);
    return commandLine(runtime, parametersOf(guest), await findResources(host, runtime));
  } catch (error) {
    if (!(error instanceof CommandFailure)) throw error;
    return undefined;
  }
}

test("no text of a guest's becomes one of QEMU's options, or a key of one", async () => {
  const places = {
    name: (name) => ({ name }),
    ...Object.fromEntries(
      Object.keys(nic).map((key) => [`nic ${key}`, (text) => ({ nics: [{ ...nic, [key]: text }] })]),
    ),
    ...Object.fromEntries(
      Object.keys(hvparams).map((key) => [key, (text) => ({ hvparams: { ...hvparams, [key]: text } })]),
    ),
  };
  const usual = await argumentsOf(good);
  const reached = new Set();
  for (const [place, change] of Object.entries(places))
    for (const joint of JOINTS)
      for (const start of random.some(STARTS, 3)) {
        const args = (await argumentsOf({ ...good, ...change(start + joint + MARK) })) ?? [];
        for (const [index, arg] of args.entries())
          if (arg.includes(MARK)) reached.add(`${place} ${args[index - 1]}`);
        if (args.length > 0) expect(args).toHaveLength(usual.length);
      }
  // QEMU hands that one argument to the guest's kernel unread.
  expect([...reached].sort()).toEqual(["kernel_args -append", "root_path -append"]);
});
