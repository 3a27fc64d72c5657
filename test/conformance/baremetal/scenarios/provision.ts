/** Every provision verb from every state that fake-hardware rests in, with steps, runbooks and templates. */
import type { Scenario } from "../../differential/dialect.ts";
import { at, type Request, succeeded } from "../../differential/server.ts";
import { Abandoned, type Session } from "../../differential/session.ts";
import { BIOS_STEP, bodyOf, deployStep, LOG_STEP, type Move, make, nodeAfter, step } from "../vocabulary.ts";
import { ODD_VALUES, versionsAround } from "./variety.ts";

const clean = (...clean_steps: unknown[]) => ({ target: "clean", clean_steps });
const service = (...service_steps: unknown[]) => ({ target: "service", service_steps });
const deploy = (...deploy_steps: unknown[]) => ({ target: "active", deploy_steps });
const RESCUE = { target: "rescue", rescue_password: "secret" };
const SERVICE_WAIT = service(step("vendor.trigger_servicewait"));
const HOLD = step("deploy.hold");
const UNKNOWN = step("deploy.unknown");

const MANAGEABLE = ["manage"];
const AVAILABLE = ["manage", "provide"];
const ACTIVE = ["manage", "adopt"];

const STATES: Record<string, Move[]> = {
  enroll: [],
  manageable: MANAGEABLE,
  available: AVAILABLE,
  active: [...AVAILABLE, "active"],
  rescue: [...ACTIVE, RESCUE],
  "clean failed": [...MANAGEABLE, clean(UNKNOWN)],
  "deploy failed": [...AVAILABLE, deploy(deployStep("deploy.deploy", 0))],
  // Upstream keeps a hold only beside a step that it does not know as a service step.
  "service hold": [...ACTIVE, service(HOLD, BIOS_STEP)],
  "service wait": [...ACTIVE, SERVICE_WAIT],
  "service failed": [...ACTIVE, service(UNKNOWN)],
};

const VERBS: Move[] = [
  ...["manage", "provide", "inspect", "adopt", "active", "deploy", "rebuild", "deleted", "undeploy"],
  ...["unrescue", "abort", "unhold", "done", "unknown"],
  ...[clean(BIOS_STEP), service(LOG_STEP), RESCUE],
];

/** The moves that lead up to it, the request, and the version that brought it. */
const REQUESTS: [before: Move[], request: Move, since?: number][] = [
  [[], "manage", 4],
  [MANAGEABLE, "provide", 4],
  [MANAGEABLE, "inspect", 6],
  [MANAGEABLE, "adopt", 17],
  [MANAGEABLE, clean(LOG_STEP), 15],
  [MANAGEABLE, { ...clean(LOG_STEP), disable_ramdisk: true }, 70],
  [MANAGEABLE, clean()],
  [MANAGEABLE, clean(step("bios.apply_configuration"))],
  [MANAGEABLE, clean({ ...BIOS_STEP, args: { unknown: 1 } })],
  [MANAGEABLE, clean(step("firmware.update", { args: { settings: [] } }))],
  [MANAGEABLE, clean(step("raid.create_configuration"))],
  [MANAGEABLE, clean(step("network.unknown"))],
  [MANAGEABLE, clean({ ...LOG_STEP, unknown: 1 })],
  [MANAGEABLE, clean({ ...LOG_STEP, order: "2", execute_on_child_nodes: true })],
  [MANAGEABLE, { ...clean(LOG_STEP), target: "provide" }],
  [MANAGEABLE, { target: "provide", configdrive: "abc" }],
  [MANAGEABLE, { target: "provide", rescue_password: "x" }],
  [MANAGEABLE, { target: "provide", disable_ramdisk: true }],
  [MANAGEABLE, { ...deploy(deployStep("deploy.deploy", 1)), target: "provide" }],
  [[...ACTIVE, SERVICE_WAIT], "abort", 13],
  [[...ACTIVE, service(HOLD, BIOS_STEP)], "unhold", 85],
  [AVAILABLE, "deploy", 73],
  [AVAILABLE, { target: "active", configdrive: "http://127.0.0.1:9/drive" }],
  [AVAILABLE, { target: "active", configdrive: { meta_data: { a: 1 }, user_data: "#cloud-config" } }, 56],
  [AVAILABLE, { target: "active", configdrive: { vendor_data: {} } }, 59],
  [AVAILABLE, { target: "active", configdrive: { unknown: 1 } }],
  [AVAILABLE, deploy(deployStep("deploy.deploy", 0)), 69],
  [AVAILABLE, deploy(deployStep("deploy.deploy", 50))],
  [AVAILABLE, deploy(deployStep("deploy.unknown", 50))],
  [AVAILABLE, deploy(deployStep("raid.apply_configuration", "50"))],
  [AVAILABLE, deploy(step("deploy.deploy"))],
  [ACTIVE, "undeploy", 73],
  [ACTIVE, { target: "rebuild", configdrive: "http://127.0.0.1:9/drive" }, 35],
  [ACTIVE, RESCUE, 38],
  [ACTIVE, { ...RESCUE, rescue_password: " " }],
  [[...ACTIVE, RESCUE], "unrescue", 38],
  [ACTIVE, service(LOG_STEP), 87],
  [ACTIVE, { ...service(LOG_STEP), disable_ramdisk: true }, 108],
  [ACTIVE, service(BIOS_STEP)],
  [ACTIVE, service()],
];

/** Says whether the node is still as it was, and the same on both servers. */
async function attempt(session: Session, node: string, move: Move, version?: Request["version"]) {
  const reply = await session.send(`PUT /v1/nodes/${node}/states/provision`, bodyOf(move), version);
  const agreed = reply.agreed && (await session.send(`GET /v1/nodes/${node}`)).agreed;
  return { agreed, unchanged: agreed && !succeeded(reply) };
}

/** Its description tells a report's reader, and the list of deliberate differences, what it was asked to do. */
const nodeFor = (session: Session, before: Move[], request: Move) =>
  nodeAfter(session, before, { description: JSON.stringify([...before, request]) });

const fromState =
  (state: string, moves: Move[]): Scenario =>
  async (session) => {
    const anew = () => nodeAfter(session, moves, { description: JSON.stringify(moves) });
    let node = await anew();
    const reached = at((await session.must(`GET /v1/nodes/${node}`)).body, "provision_state");
    if (reached !== state) throw new Abandoned(`The moves for ${state} lead to ${reached}.`);
    for (const verb of VERBS) {
      if (!(await attempt(session, node, verb)).unchanged) node = await anew();
    }
    await session.send(`PATCH /v1/nodes/${node}`, [{ op: "add", path: "/extra/a", value: 1 }]);
    await session.send(`PUT /v1/nodes/${node}/states/power`, { target: "power on" });
    await session.send(`DELETE /v1/nodes/${node}`);
  };

export const provisionScenarios: Record<string, Scenario> = {
  ...Object.fromEntries(
    Object.entries(STATES).map(([state, moves]) => [`verbs from ${state}`, fromState(state, moves)]),
  ),

  async "provision arguments"(session) {
    for (const [before, request, since] of REQUESTS) {
      let node: string | undefined;
      for (const version of since ? versionsAround(since) : ["latest"]) {
        node ??= await nodeFor(session, before, request);
        if (!(await attempt(session, node, request, version)).unchanged) node = undefined;
      }
    }
    for (const argument of [
      "configdrive",
      "clean_steps",
      "deploy_steps",
      "service_steps",
      "rescue_password",
      "disable_ramdisk",
    ]) {
      for (const value of session.random.some(ODD_VALUES, 2)) {
        await attempt(session, await nodeAfter(session, AVAILABLE), { target: "active", [argument]: value });
      }
    }
  },

  async "steps that hold, wait or switch the power"(session) {
    const requests: [Move[], Move][] = [
      [MANAGEABLE, clean(HOLD, LOG_STEP)],
      [MANAGEABLE, clean(step("deploy.wait", { args: { seconds: 60 } }), LOG_STEP)],
      [MANAGEABLE, clean(step("power.power_on"), LOG_STEP)],
      [AVAILABLE, deploy(deployStep("deploy.hold", 110))],
      [ACTIVE, service(HOLD, LOG_STEP)],
    ];
    for (const [before, request] of requests) {
      const node = await nodeFor(session, before, request);
      await attempt(session, node, request);
      await attempt(session, node, "unhold");
    }
  },

  async "verbs in maintenance"(session) {
    for (const moves of [[], MANAGEABLE, AVAILABLE, ACTIVE]) {
      let node: string | undefined;
      for (const verb of VERBS) {
        node ??= await nodeAfter(session, moves);
        await session.must(`PUT /v1/nodes/${node}/maintenance`, {});
        if (!(await attempt(session, node, verb)).unchanged) node = undefined;
      }
    }
  },

  async "provision with runbooks"(session) {
    const runbook = await make(session, "runbooks", { name: "CUSTOM_BOOK" });
    for (const [moves, target] of [
      [MANAGEABLE, "clean"],
      [ACTIVE, "service"],
      [MANAGEABLE, "provide"],
    ] as const) {
      await session.must(`DELETE /v1/runbooks/${runbook}/traits`);
      const node = await nodeAfter(session, [...moves]);
      const tryAt = async (...versions: number[]) => {
        for (const version of versions)
          await attempt(session, node, { target, runbook: "CUSTOM_BOOK" }, version);
      };
      await tryAt(91, 92);
      await session.must(`PUT /v1/nodes/${node}/traits`, { traits: ["CUSTOM_BOOK", "CUSTOM_GOLD"] });
      await tryAt(92, 107, 108, 111, 112);
      await session.must(`PUT /v1/runbooks/${runbook}/traits/CUSTOM_GOLD`);
      await tryAt(112);
      await attempt(session, node, {
        target,
        runbook,
        [`${target === "service" ? target : "clean"}_steps`]: [LOG_STEP],
      });
      if (target !== "provide") await attempt(session, node, { target, runbook: "CUSTOM_MISSING" });
    }
  },

  async "provision with templates"(session) {
    for (const one of [
      deployStep("deploy.deploy", 0),
      deployStep("deploy.deploy", 50),
      deployStep("bios.unknown", 1),
    ]) {
      const name = await session.fill("$$trait");
      await make(session, "deploy_templates", { name, steps: [one] });
      const node = await nodeAfter(session, AVAILABLE, {
        description: JSON.stringify(one),
        instance_info: { traits: [name] },
      });
      await session.send(`GET /v1/nodes/${node}/validate`);
      await attempt(session, node, "active");
      await session.must(`PUT /v1/nodes/${node}/traits/${name}`);
      await session.send(`GET /v1/nodes/${node}/validate`);
      await attempt(session, node, "active");
    }
  },

  async "random lives"(session) {
    const moves = [...VERBS, clean(UNKNOWN), deploy(deployStep("deploy.deploy", 0))];
    for (let life = 0; life < 4; life++) {
      const fields = {
        instance_uuid: "$$uuid",
        instance_info: { display_name: "web" },
        lessee: "a-project",
        automated_clean: life % 2 === 0,
      };
      const node = await nodeAfter(session, MANAGEABLE, fields);
      for (let turn = 0; turn < 40; turn++) {
        if (!(await attempt(session, node, session.random.pick(moves))).agreed) break;
      }
    }
  },
};
