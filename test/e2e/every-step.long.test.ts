/** Whatever happens at whichever step, no node is left in a transient state, or locked. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { catalogue } from "../../src/baremetal/provision/steps/catalogue.ts";
import { workflows } from "../../src/baremetal/provision/workflows.ts";
import { buildOrdealWorker, inTurns, Ordeal } from "../support/ordeal.ts";
import { MIRROR, step } from "../support/steps.ts";

const verb = (target, more) => (site, machine) => site.begin(machine, target, more);
const send =
  (method) =>
  (path, body) =>
  (site, { name }) =>
    site.rackwire.ok(method, `/v1/nodes/${name}/${path}`, body);
const put = send("PUT");
const MANAGED = ["manage"];
const ADOPTED = ["manage", "adopt"];
const RESCUABLE = { rescue_interface: "agent" };
const rescue = verb("rescue", { rescue_password: "open sesame" });
const service = verb("service", { service_steps: [step("deploy.burnin_cpu")] });

/** See ordeal.ts for what a line holds. */
const LINES = {
  manage: { before: [], start: verb("manage"), ends: "manageable", failsTo: ["enroll"] },
  adopt: { before: MANAGED, start: verb("adopt"), ends: "active", failsTo: ["adopt failed"] },
  "in-band inspection": {
    fields: { inspect_interface: "agent" },
    before: MANAGED,
    start: verb("inspect"),
    ends: "manageable",
    failsTo: ["inspect failed"],
  },
  "Redfish inspection": {
    before: MANAGED,
    start: verb("inspect"),
    ends: "manageable",
    failsTo: ["inspect failed"],
  },
  deploy: {
    fields: { network_interface: "neutron" },
    before: MANAGED,
    setUp: (site, machine, ordeal) =>
      ordeal.plugIn(machine).then(() => site.rackwire.provision(machine.name, "provide")),
    start: verb("active"),
    ends: "active",
    failsTo: ["deploy failed"],
  },
  "undeploy, and automated cleaning": {
    fields: { automated_clean: true },
    before: ADOPTED,
    start: verb("deleted"),
    ends: "available",
    failsTo: ["error", "clean failed"],
  },
  "manual cleaning": {
    before: MANAGED,
    start: verb("clean", {
      clean_steps: [step("deploy.hold"), step("deploy.wait"), step("bios.factory_reset")],
      disable_ramdisk: true,
    }),
    ends: "manageable",
    failsTo: ["clean failed"],
  },
  service: {
    before: ADOPTED,
    start: service,
    ends: "active",
    failsTo: ["service failed"],
    abortsTo: ["active"],
  },
  "abort after a failed service": {
    before: ADOPTED,
    async setUp(site, machine, ordeal) {
      await site.patch(machine, "/extra/ordeal", { fail: "service/agent-step#1", quiet: true });
      await service(site, machine);
      await ordeal.rest(machine);
      await site.rackwire.ok("DELETE", `/v1/nodes/${machine.name}/maintenance`);
    },
    start: verb("abort"),
    ends: "active",
    failsTo: ["active"],
  },
  rescue: { fields: RESCUABLE, before: ADOPTED, start: rescue, ends: "rescue", failsTo: ["rescue failed"] },
  unrescue: {
    fields: RESCUABLE,
    before: ADOPTED,
    setUp: (site, machine, ordeal) => rescue(site, machine).then(() => ordeal.rest(machine)),
    start: verb("unrescue"),
    ends: "active",
    failsTo: ["unrescue failed"],
  },
  "secure boot": {
    before: MANAGED,
    start: put("states/secure_boot", { target: true }),
    ends: "manageable",
    failsTo: ["manageable"],
  },
  reboot: {
    before: [],
    start: put("states/power", { target: "rebooting" }),
    ends: "enroll",
    failsTo: ["enroll"],
  },
};

const operation = (start) => ({ before: [], start, ends: "enroll", failsTo: ["enroll"] });
const deployment = (fields, prepare) => ({
  ...LINES.deploy,
  fields,
  async setUp(site, machine, ordeal) {
    await prepare(site, machine);
    await site.begin(machine, "provide");
    await ordeal.rest(machine);
  },
});
const cleaning = (...clean_steps) => ({
  before: MANAGED,
  start: verb("clean", { clean_steps, disable_ramdisk: true }),
  ends: "manageable",
  failsTo: ["clean failed"],
});

/** Other ways through the same workflows. Each is disturbed only at the steps that no line above takes. */
const VARIANTS = {
  "a deployment on the fast track that never powers off": deployment(
    { automated_clean: true, disable_power_off: true },
    (site, machine) => site.patch(machine, "/driver_info/fast_track", true),
  ),
  "inspection of a node with no port": {
    ...LINES["in-band inspection"],
    async setUp({ rackwire }, { mac }) {
      const [port] = (await rackwire.ok("GET", `/v1/ports?address=${mac}`)).ports;
      await rackwire.ok("DELETE", `/v1/ports/${port.uuid}`);
    },
  },
  "a deployment from virtual media": deployment(
    { boot_interface: "redfish-virtual-media" },
    (site, machine) => site.patch(machine, "/driver_info/config_via_removable", true),
  ),
  "a deployment into memory": deployment({ deploy_interface: "ramdisk" }, (site, machine) => {
    const { kernel, ramdisk } = site.rack.images;
    return site.patch(machine, "/instance_info", { kernel, ramdisk });
  }),
  "software RAID by a cleaning runbook": {
    fields: { automated_clean: true, resource_class: "mirrored", raid_interface: "agent" },
    before: MANAGED,
    setUp: put("states/raid", MIRROR),
    start: verb("provide"),
    ends: "available",
    failsTo: ["clean failed"],
  },
  "Redfish RAID": {
    ...cleaning(step("raid.create_configuration"), step("raid.delete_configuration")),
    setUp: put("states/raid", { logical_disks: [{ raid_level: "1", size_gb: 100 }] }),
  },
  "a firmware update": {
    ...LINES.service,
    start: (site, machine, { firmwareUrl: url }) =>
      site.begin(machine, "service", {
        service_steps: [step("firmware.update", { args: { settings: [{ component: "bios", url }] } })],
      }),
  },
  "the BMC's settings": cleaning(
    step("management.clear_secure_boot_keys"),
    step("management.set_bmc_clock"),
    step("bios.apply_configuration", { args: { settings: [{ name: "QuietBoot", value: false }] } }),
  ),
  "a parent's cleaning": {
    ...cleaning(step("power.power_off"), step("power.power_off", { execute_on_child_nodes: true })),
    setUp: (site, { uuid }) => site.enrol(undefined, { parent_node: uuid }),
  },
  "boot mode": operation(put("states/boot_mode", { target: "bios" })),
  "attaching media": operation((site, machine, { firmwareUrl: image_url }) =>
    send("POST")("vmedia", { device_type: "cdrom", image_url })(site, machine),
  ),
  "detaching media": operation(send("DELETE")("vmedia")),
};

const UNTRIED = [
  // Only a clean-up takes these.
  ...["cancel", "collect-logs"],
  // These need a VIF that is taken away, or refused.
  ...["network-release", "network-refuse"],
  // The simulated rack has no IPMI, and only fake hardware stalls.
  ...["ipmi-raw", "ipmi-reset", "stall"],
];

/** Each interrupted machine meets this many crashes. */
const CRASHES = 4;
const options = { timeout: 600_000 };
const lines = Object.entries({ ...LINES, ...VARIANTS }).map(([name, line]) => ({ name, ...line }));
const nameOf = ({ key }) => /\/(.*)#/.exec(key)[1];
const AT_REST = { isLocked: false, reservation: null, target_power_state: null };

const first = new Ordeal();
const ordeal = new Ordeal();
let worker;
/** Every step of every line. */
let steps;

beforeAll(async () => {
  worker = await buildOrdealWorker();
  await first.start(worker.directory, 3 * lines.length);
  await inTurns(lines, async (line) => {
    line.calm = await first.run(line, {});
    line.repeated = await first.run(line, { repeat: true });
  });
  await first.site.stop();
  steps = [];
  for (const line of lines) {
    const taken = new Set(steps.map(nameOf));
    line.tried = line.calm.steps.filter((each) => line.name in LINES || !taken.has(nameOf(each)));
    steps.push(...line.tried.map((each) => ({ line, ...each })));
  }
  await ordeal.start(worker.directory, 3 * steps.length);
}, options.timeout);

afterAll(async () => {
  await Promise.all([first.site.stop(), ordeal.site.stop()]);
  worker?.remove();
});

function expectAsIfUndisturbed(line, outcome, where = line.name) {
  const { ends: provision_state, calm } = line;
  expect
    .soft(outcome, where)
    .toMatchObject({ ...AT_REST, provision_state, last_error: null, actions: calm.actions });
}

test("each kind of work has a line", () => {
  const seen = new Set(steps.map(({ key }) => key.split("/")[0]));
  expect(Object.keys(workflows).filter((kind) => !seen.has(kind))).toEqual([]);
  console.log(`${steps.length} steps in ${lines.length} workflows`);
});

test("each kind of step is taken by a line", () => {
  const taken = new Set(steps.map(nameOf));
  const left = Object.keys(catalogue).filter((name) => !catalogue[name].instantly && !taken.has(name));
  expect(left.filter((name) => !UNTRIED.includes(name))).toEqual([]);
});

test("with every step run twice, the work ends as usual, and the machine does nothing twice", () => {
  for (const line of lines) expectAsIfUndisturbed(line, line.repeated);
});

test(
  "a failure at any step ends the work with its cause, and the machine no longer boots the agent",
  options,
  async () => {
    await inTurns(steps, async ({ line, key }) => {
      expect.soft(await ordeal.run(line, { fail: key }), `${line.name} at ${key}`).toMatchObject({
        ...AT_REST,
        provision_state: expect.toBeOneOf(line.failsTo),
        last_error: expect.stringMatching(/The step was made to fail\.$/),
        bootsAgent: false,
      });
    });
  },
);

test("a failure of every step of the clean-up too still ends the work", options, async () => {
  await inTurns(
    lines.filter(({ name }) => name in LINES),
    async (line) => {
      const { key } = line.tried.findLast(({ state }) => state !== "locked") ?? line.tried.at(-1);
      expect.soft(await ordeal.run(line, { fail: key, failCleanUp: true }), line.name).toMatchObject({
        ...AT_REST,
        provision_state: expect.toBeOneOf(line.failsTo),
        last_error: expect.stringContaining("The step was made to fail."),
      });
    },
  );
});

test("a step whose outcome is too large to record fails, and is not tried for ever", options, async () => {
  const { line, key } = steps[0];
  expect(await ordeal.run(line, { swell: key })).toMatchObject({
    ...AT_REST,
    provision_state: expect.toBeOneOf(line.failsTo),
    last_error: expect.stringContaining("could not be recorded"),
  });
});

test("an abort at any step that waits ends the work", options, async () => {
  // A timed wait cannot be caught.
  const waiting = steps.filter(
    ({ type, state }) => state === "hold" || (state === "wait" && type === "step"),
  );
  await inTurns(waiting, async ({ line, ...each }) => {
    expect.soft(await ordeal.abortAt(line, each), `${line.name} at ${each.key}`).toMatchObject({
      ...AT_REST,
      provision_state: expect.toBeOneOf(line.abortsTo ?? line.failsTo),
      last_error: expect.stringMatching(/was aborted by request [\w ]+\.\w+\.$/),
      bootsAgent: false,
    });
  });
});

test(
  "with the control plane and the bridge killed at any step, the work ends as usual",
  options,
  async () => {
    const trials = lines.flatMap((line) => {
      const keys = line.tried.filter(({ type }) => type === "step").map(({ key }) => key);
      return Array.from({ length: Math.ceil(keys.length / CRASHES) }, () => ({
        line,
        keys: keys.splice(0, CRASHES),
      }));
    });
    for (const [at, outcome] of (await ordeal.interrupt(trials)).entries()) {
      const { line, keys } = trials[at];
      expectAsIfUndisturbed(line, outcome, `${line.name} at ${keys}`);
      expect.soft(outcome.stops).toEqual(keys);
    }
  },
);
