/**
 * SIGKILL of the bridge in mid-command: at every event of the machine in a clean deployment. Each has a machine
 * that is held there when the kill comes. For kills between commands, see every-step.long.test.ts.
 */
import { beforeAll, expect, test } from "vitest";
import { ownSite, Site, until } from "../support/site.ts";

const settings = { automated_clean: false };
const configdrive = { user_data: "survivor-marker" };
/** Few enough that the first is not held for longer than the bridge waits for a BMC. */
const MACHINES_PER_KILL = 10;

/** A BIOS machine that is deployed as UEFI takes every step there is. */
const prepare = (site) =>
  site.prepare(["provide"], { properties: { capabilities: "boot_mode:uefi" } }, site.takeMachine("bios"));

let clean;
beforeAll(async () => {
  const site = new Site();
  try {
    await site.start({ size: 2, settings });
    const machine = await prepare(site);
    site.trace.length = 0;
    await site.rackwire.provision(machine.name, "active", { configdrive });
    await until(() => machine.booted);
    const points = site.trace.map(({ point }, at) => ({
      point,
      nth: site.trace.slice(0, at + 1).filter((each) => each.point === point).length,
    }));
    clean = {
      points: points.filter(({ point }) => !point.startsWith("outcome:")),
      events: machine.events,
      steps: await site.finishedSteps(machine),
    };
  } finally {
    await site.stop();
  }
});

/** The image is downloaded once for all machines, so none gets further until that is released. */
function inGroups([download, ...rest]) {
  expect(download.point).toBe("image-download");
  const groups = [[download]];
  while (rest.length > 0) groups.push(rest.splice(0, MACHINES_PER_KILL));
  return groups;
}

/** A bridge that was killed while it waited for one of these answers asks again. The repeat changes nothing. */
const REPEATABLE = [
  { killedAt: /^boot-mode:|^boot-device:pxe/, repeats: /^boot-device:pxe/ },
  { killedAt: /^boot-device:disk/, repeats: /^boot-device:disk/ },
  { killedAt: /^first-heartbeat|:get_deploy_steps$/, repeats: /:get_deploy_steps$/ },
  { killedAt: /:sync$/, repeats: /:sync$/ },
];

function withoutRepeats(events, point) {
  const unfinished = REPEATABLE.find(({ killedAt }) => killedAt.test(point));
  return events.filter((type, at) => !unfinished?.repeats.test(type) || events.indexOf(type) === at);
}

test("with the bridge killed at each point of a deployment, the node becomes active and no finished step runs twice", {
  timeout: 240_000,
}, async (context) => {
  const site = await ownSite(context, { size: 2 * clean.points.length, settings });
  for (const group of inGroups(clean.points)) {
    const held = await Promise.all(
      group.map(async ({ point, nth }) => {
        const machine = await prepare(site);
        const hold = site.hold(machine, point, nth);
        await site.begin(machine, "active", { configdrive });
        await hold.reached();
        return { machine, hold, point };
      }),
    );
    await site.bridge.kill("SIGKILL");
    for (const { hold } of held) hold.release();
    await site.bridge.start();

    for (const { machine, point } of held) {
      const node = await site.rackwire.settled(machine.name);
      expect(node, point).toMatchObject({ provision_state: "active", last_error: null });
      const disk = await until(() => machine.booted);
      expect(disk.sha256, point).toBe(site.rack.images.disk.sha256);
      expect(disk.configDrive.toString(), point).toContain(configdrive.user_data);
      const events = withoutRepeats(machine.events, point);
      expect(events, point).toEqual(clean.events);
      expect(await site.finishedSteps(machine), point).toEqual(clean.steps);
    }
  }
  const names = clean.points.map(({ point, nth }) => (nth > 1 ? `${point} (${nth})` : point));
  console.log(`Killed the bridge at ${names.length} points: ${names.join(", ")}`);
});
