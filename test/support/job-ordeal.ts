/**
 * Fails and interrupts each step of an instance's creation, migration and removal in turn, on the hosts `a` and `b`.
 * A point is just before a step, or just after it has done its work and before that is recorded.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { creation } from "./cluster.ts";
import { ClusterSite, runningOn } from "./cluster-site.ts";
import { buildWithWorker } from "./other-worker.ts";
import { until } from "./site.ts";

const PATIENT = { timeout: 50_000, interval: 50 };

export const LINES = {
  create: (name, { fittings }) => ["POST", "/2/instances", creation(name, { pnode: "a", ...fittings })],
  migrate: (name) => ["PUT", `/2/instances/${name}/migrate`, { target_node: "b" }],
  failover: (name) => ["PUT", `/2/instances/${name}/failover`, { target_node: "b", shutdown_timeout: 0 }],
  remove: (name) => ["DELETE", `/2/instances/${name}`, { shutdown_timeout: 0 }],
};

const onEach = (hosts, act) => Promise.all(Object.values(hosts).map(act));

function forgetOutcome({ bridge }, command) {
  const path = join(bridge.state, "journal.jsonl");
  const lines = readFileSync(path, "utf8").split("\n");
  writeFileSync(
    path,
    lines.filter((line) => !(line.includes(`"${command}"`) && line.includes('"outcome"'))).join("\n"),
  );
}

/** Each acts while the job is stopped at a point, and lets it go on. The job must not notice. */
export const CRASHES = {
  async "the control plane is killed"({ rackwire, hosts }) {
    const connections = ({ bridge }) =>
      bridge.process.output().split("Connected to the control plane").length;
    await rackwire.kill();
    const before = new Map(Object.values(hosts).map((host) => [host, connections(host)]));
    await rackwire.start();
    await onEach(hosts, (host) => until(() => connections(host) > before.get(host)));
  },
  async "the bridges are killed"({ hosts }, { release }) {
    await onEach(hosts, (host) => host.cutOff());
    await release();
    await onEach(hosts, (host) => host.comeBack());
  },
  async "the bridges are killed before they journal the outcome"({ hosts }, { command, release }) {
    await onEach(hosts, (host) => host.cutOff());
    await onEach(hosts, (host) => forgetOutcome(host, command));
    await onEach(hosts, (host) => host.comeBack());
    await release();
  },
};

const reboots =
  (name) =>
  async ({ hosts }, { release }) => {
    await hosts[name].powerOff();
    await hosts[name].comeBack();
    await release();
  };

const goesOffline =
  (name) =>
  async ({ hosts }, { release, ended }) => {
    await hosts[name].cutOff();
    await hosts[name].modify({ offline: true, force: true });
    await release();
    await ended();
    await hosts[name].comeBack();
    await hosts[name].modify({ offline: false });
  };

/** These may fail the job. */
export const LOSSES = {
  "host a reboots": reboots("a"),
  "host b reboots": reboots("b"),
  "host a goes offline": goesOffline("a"),
  "host b goes offline": goesOffline("b"),
};

class JobOrdeal {
  site = new ClusterSite();
  #trials = 0;

  /** Every table. */
  record() {
    return this.site.rackwire.ok("GET", "/ordeal/record");
  }

  #told(what, job) {
    const pattern = new RegExp(`ordeal ${what} ${job} (\\d+ \\w+) (\\S+) (\\S+);`, "g");
    const lines = [...this.site.rackwire.process.output().matchAll(pattern)];
    return [...new Map(lines.map(([, point, step, command]) => [point, { point, step, command }])).values()];
  }

  /** Gives the job's status and the points that it reached, once it is sure that the trial has left nothing. */
  async run(line, orders = {}, atStop = undefined) {
    const { site } = this;
    const { rackwire, cluster } = site;
    const name = `trial${++this.#trials}`;
    const label = `${line} ${JSON.stringify(orders)}`;
    if (line !== "create") await site.create(name, "a");
    const [method, path, body] = LINES[line](name, site);
    const job = await rackwire.ok(
      method,
      `${path}?reason=${encodeURIComponent(JSON.stringify(orders))}`,
      body,
    );
    const ended = () => cluster.ended(job);
    if (orders.stop) {
      const { command } = await until(() => this.#told("stopped", job)[0]);
      await atStop(site, { command, ended, release: () => rackwire.ok("GET", "/ordeal/release") });
    }
    const { status, opresult } = await ended();
    const instance = (await cluster.get("/2/instances?bulk=1")).find((each) => each.name === name);
    if (line === "create" || line === "remove")
      expect(Boolean(instance), label).toBe((line === "create") === (status === "success"));
    if (instance && line !== "remove") await this.#expectRunning(instance, status, atStop, label);
    await site.removeAll();
    await this.#expectNothingLeft(label);
    return { status, error: opresult[0]?.[1]?.[0], points: this.#told("reached", job) };
  }

  async #expectRunning({ name, uuid, pnode }, status, atStop, label) {
    const { site } = this;
    const path = `/2/instances/${name}`;
    const expected = runningOn(pnode);
    if (site.fittings.nics.length === 0) expected.bindings = [];
    // Only a host that was offline can miss the order to resume.
    const wasOffline = atStop === LOSSES[`host ${pnode} goes offline`];
    if (wasOffline && status === "error" && (await site.copiesOf(uuid))[pnode] === "paused")
      await site.cluster.run("PUT", `${path}/migrate`, { cleanup: true });
    const whereItIs = async () => {
      await site.rackwire.ok("POST", "/rackwire/v1/sweep");
      return site.whereIs({ path, uuid });
    };
    await expect.poll(whereItIs, { ...PATIENT, message: label }).toEqual(expected);
    expect(site.stored(), label).toEqual([`shared/${name}`, expect.stringMatching(`^shared/${name}/`)]);
  }

  async #expectNothingLeft(label) {
    const { site } = this;
    const { cluster_instances, cluster_claims, cluster_chores } = await this.record();
    const left = {
      rows: [...cluster_instances, ...cluster_claims, ...cluster_chores],
      ports: await site.network.get("ports?device_owner=compute:ganeti"),
      guests: (await onEach(site.hosts, (host) => host.guests())).flatMap((each) => [...each]),
      files: site.stored(),
      doubles: site.doubles,
    };
    expect(left, label).toEqual({ rows: [], ports: [], guests: [], files: [], doubles: [] });
  }

  /** Those of an undisturbed run. */
  async pointsOf(line) {
    const { status, error, points } = await this.run(line);
    expect(status, error).toBe("success");
    return points;
  }

  /** Gives the number of trials, as do the others. */
  async failEach(line) {
    const points = await this.pointsOf(line);
    for (const { point, step } of points) {
      const { error } = await this.run(line, { fail: point });
      expect(error, `${step} ${point}`).toBe("The step was made to fail");
    }
    return points.length;
  }

  async crashAt(line, crash, isChosen = () => true) {
    const points = (await this.pointsOf(line)).filter(isChosen);
    for (const { point, step } of points) {
      const { status, error } = await this.run(line, { stop: point }, CRASHES[crash]);
      expect(status, `${step} ${point}: ${error}`).toBe("success");
    }
    return points.length;
  }

  /** At each point of the clean-up that follows a failure of the step. */
  async crashInCleanUp(line, failing, crash) {
    const fail = (await this.pointsOf(line)).find(
      ({ step, point }) => step === failing && /after/.test(point),
    ).point;
    const { points } = await this.run(line, { fail });
    const later = points.slice(points.findIndex(({ point }) => point === fail) + 1);
    for (const { point, step } of later) {
      const { error } = await this.run(line, { fail, stop: point }, CRASHES[crash]);
      expect(error, `${step} ${point}`).toBe("The step was made to fail");
    }
    return later.length;
  }

  async loseAtEach(line, loss) {
    const points = await this.pointsOf(line);
    for (const { point } of points) await this.run(line, { stop: point }, LOSSES[loss]);
    return points.length;
  }
}

export function useJobOrdeal(Host = undefined) {
  const ordeal = new JobOrdeal();
  let worker;
  beforeAll(async () => {
    worker = await buildWithWorker("test/support/job-ordeal-worker.ts");
    ordeal.site.rackwire.buildDirectory = worker.directory;
    await ordeal.site.start({ a: {}, b: {} }, Host);
  });
  afterAll(async () => {
    await ordeal.site.stop();
    worker.remove();
  });
  return ordeal;
}

/** The whole ordeal, as tests. */
export function testEveryStep(ordeal) {
  const options = { timeout: 900_000 };
  const told = (what, trials) => {
    expect(trials).toBeGreaterThan(0);
    console.log(`${what}: ${trials} trials`);
  };
  describe.each(Object.keys(LINES))("at each point of %s", (line) => {
    test("the step fails", options, async ({ task }) => told(task.fullTestName, await ordeal.failEach(line)));
    for (const crash of Object.keys(CRASHES))
      test(crash, options, async ({ task }) => told(task.fullTestName, await ordeal.crashAt(line, crash)));
    for (const loss of Object.keys(LOSSES).filter(
      (each) => /host a/.test(each) || /migrate|failover/.test(line),
    ))
      test(loss, options, async ({ task }) => told(task.fullTestName, await ordeal.loseAtEach(line, loss)));
  });
  describe.each([
    ["create", "guest.start"],
    ["migrate", "migration.send"],
    ["migrate", "migration.finish"],
  ])("at each point of the clean-up of %s after %s", (line, step) => {
    for (const crash of Object.keys(CRASHES).filter((each) => each !== "the bridges are killed"))
      test(crash, options, async ({ task }) =>
        told(task.fullTestName, await ordeal.crashInCleanUp(line, step, crash)),
      );
  });
}
