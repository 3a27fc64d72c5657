/** Each kind of fault: how many of a thousand are of it, and how it is done. `inject` says whether it hit anything. */
import { setTimeout as sleep } from "node:timers/promises";
import { HOST_REPORT_PATH } from "../../../src/bridges/protocol/hosts.ts";
import { UplinkPath } from "../../../src/bridges/protocol/uplink.ts";
import { exchange } from "../exchange.ts";
import { ORDER_PATH } from "./traps.ts";

/** Drawn first, or the clients' own polling would take most of the faults. */
const PLACES = [
  "worker",
  "worker",
  "node",
  "node",
  "cluster",
  "cluster",
  "network",
  "uplink",
  "bridge",
  "feed",
];
const CALLS = [
  "/ovn/",
  UplinkPath.reports,
  HOST_REPORT_PATH,
  "/v1/lookup",
  "/v1/heartbeat",
  "/config-drives/",
];
const DELAYS_MS = [20, 100, 500, 2500];
/** Until the kill that follows. */
const FROZEN_MS = 60_000;

async function order({ installation }, wanted) {
  const answer = await exchange(installation.rackwire.url, "POST", ORDER_PATH, { body: wanted });
  return answer.body === true;
}

/** It lets some batches pass, or it would always hit the first of a piece of work. */
const onDatabase = (share, moment, how = (_random) => ({})) => ({
  share,
  inject: (run, random) =>
    order(run, { moment, place: random.pick(PLACES), skips: random.between(0, 8), ...how(random) }),
});
const atEveryTry = () => ({ isLasting: true });

const onFrame = (share, point, ...types) => ({
  share,
  inject: ({ traps }, random) => traps.lay(point, (type) => types.includes(type), random.pick(DELAYS_MS)),
});

const onCall = (share, point) => ({
  share,
  inject({ traps }, random) {
    const part = random.pick(CALLS);
    return traps.lay(point, (path) => path.includes(part), random.pick(DELAYS_MS));
  },
});

/** Half of these strike between a commit and what should follow it. */
const onControlPlane = (share, kill) => ({
  share,
  kills: true,
  async inject(run, random) {
    const place = random.pick(["worker", "node", "cluster", "network"]);
    if (random.pick([true, false])) await order(run, { moment: "after commit", place, delayMs: FROZEN_MS });
    await kill(run.installation);
    return true;
  },
});

/** These strike just after the bridge has been sent a command. */
const onBridge = (share, choose, kill = (installation, { bridge }) => installation.killBridge(bridge)) => ({
  share,
  kills: true,
  async inject({ installation, traps }, random) {
    const victim = choose(installation, random);
    if (!(await traps.lay("command", (url) => url === victim.bridge.config.url))) return false;
    await sleep(random.between(0, 20));
    await kill(installation, victim);
    return true;
  },
});
const anyHost = ({ hosts }, random) => random.pick(hosts);

export const FAULTS = {
  "kill rackwire serve": onControlPlane(14, (installation) => installation.killServe()),
  "kill workerd": onControlPlane(8, (installation) => installation.killWorkerd()),
  "kill the rack's bridge": onBridge(12, ({ site }) => ({ bridge: site })),
  "kill a host's bridge": onBridge(14, anyHost),
  "cut a host's power": onBridge(4, anyHost, (installation, host) => installation.cutPower(host)),
  "kill ovsdb-server": {
    share: 8,
    kills: true,
    async inject({ installation }, random) {
      await installation.central.northbound.kill();
      await sleep(random.between(0, 1000));
      await installation.central.northbound.start();
      return true;
    },
  },

  "cut a tunnel": {
    share: 70,
    inject: async ({ installation }, random) => random.pick(installation.links).cut(),
  },
  "cut a bridge off for seconds": {
    share: 20,
    async inject({ installation }, random) {
      const link = random.pick(installation.links);
      if (!link.cut()) return false;
      link.isDown = true;
      await sleep(random.between(1000, 3000));
      link.isDown = false;
      return true;
    },
  },
  "delay a tunnel": onFrame(50, "delay frame", "command", "result"),
  "drop a command": onFrame(25, "drop frame", "command"),
  "drop a result": onFrame(25, "drop frame", "result"),
  "drop a nudge": onFrame(20, "drop frame", "changed"),
  "repeat a command": onFrame(60, "repeat frame", "command"),
  "repeat a result": onFrame(30, "repeat frame", "result"),
  "delay a bridge's call": onCall(30, "delay call"),
  "drop a bridge's call": onCall(35, "drop call"),
  "drop the answer to a bridge": onCall(35, "drop answer"),
  "repeat a bridge's call": onCall(40, "repeat call"),
  "drop the answer to a client": { share: 50, inject: ({ traps }) => traps.lay("drop client's answer") },
  "repeat a client's request": { share: 40, inject: ({ traps }) => traps.lay("repeat client's request") },

  "D1 fails a read": onDatabase(20, "read"),
  "D1 fails a read at every try": onDatabase(80, "read", atEveryTry),
  "D1 fails before a commit": onDatabase(40, "before commit"),
  "D1 fails before a commit, at every try": onDatabase(70, "before commit", atEveryTry),
  "D1 fails after a commit": onDatabase(70, "after commit"),
  "D1 fails after a commit, and at every further try": onDatabase(80, "after commit", atEveryTry),
  "D1 is slow to commit": onDatabase(50, "before commit", (random) => ({
    delayMs: random.between(200, 4000),
  })),
};
