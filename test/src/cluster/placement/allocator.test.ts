/** Mirrored instances, which fake hosts cannot have. */
import { expect, test } from "vitest";
import { allocateIn, relocate, takeOver } from "../../../../src/cluster/placement/allocator.ts";
import { freeMemory, withLoad } from "../../../../src/cluster/placement/berth.ts";

const VG = { type: "lvm-vg", name: "vg" };

const emptyBerth = (uuid, memory, disk = 10_000) => ({
  node: { uuid, name: uuid },
  facts: { hypervisors: ["kvm"], diskTemplates: ["drbd"], pools: [{ ...VG, total: disk, free: disk }] },
  ...{ isOpen: true, cpuSpeed: 1, peers: new Map(), held: [], tags: new Set() },
  limits: { memory, vcpus: 1000, spindles: 1000 },
  used: { memory: 0, vcpus: 0, spindles: 0 },
  unmirrored: { total: 0, largest: 0 },
});

const demandOf = (memory, size = 100) => ({
  ...{ hypervisor: "kvm", disk_template: "drbd", needs: [{ pool: VG, size }], tags: [] },
  load: {
    memory,
    running: memory,
    balanced: memory,
    largest: memory,
    vcpus: 1,
    spindles: 1,
    target_node: null,
  },
});

const surveyOf = (berths) => ({
  openIn: () => berths.filter(({ isOpen }) => isOpen),
  berth: (uuid) => berths.find(({ node }) => node.uuid === uuid),
});

const nameOf = (choice) => (typeof choice === "string" ? choice : choice.node.name);

test.each([1, 2, 3, 4, 5])(
  "with seed %i, each secondary can always take over from any one primary",
  (seed) => {
    let state = seed;
    const draw = (most) => {
      state = (state * 48_271) % 2_147_483_647;
      return 1 + (state % most);
    };
    let berths = Array.from({ length: 1 + seed }, (_, at) => emptyBerth(`node${at}`, 1024 * (2 + draw(6))));
    const placed = [];
    for (let tries = 0; tries < 200; tries++) {
      const demand = demandOf(128 * draw(8));
      const pair = allocateIn(surveyOf(berths), undefined, demand);
      if (typeof pair === "string") continue;
      const load = { ...demand.load, primary_node: nameOf(pair[0]), secondary_node: nameOf(pair[1]) };
      expect(load.primary_node).not.toBe(load.secondary_node);
      placed.push(load);
      berths = berths.map((berth) => (pair.includes(berth) ? withLoad(berth, load) : berth));
    }
    expect(placed.length).toBeGreaterThan(berths.length);
    expect(placed.length).toBeLessThan(200);
    for (const failed of berths.map(nameOf))
      for (const berth of berths) {
        const inherited = placed.filter(
          (each) => each.primary_node === failed && each.secondary_node === nameOf(berth),
        );
        expect(inherited.reduce((sum, { memory }) => sum + memory, 0)).toBeLessThanOrEqual(freeMemory(berth));
      }
  },
);

test("a mirror needs its disk on two nodes", () => {
  const berths = [emptyBerth("a", 4096), emptyBerth("b", 8192, 50)];
  expect(allocateIn(surveyOf(berths), undefined, demandOf(128))).toMatch(/FailDisk: 2$/);
  expect(
    allocateIn(surveyOf([...berths, emptyBerth("c", 2048)]), undefined, demandOf(128)).map(nameOf),
  ).toEqual(["a", "c"]);
});

test("a new secondary is neither of the instance's nodes, and only one in service takes over", () => {
  const instance = { primary_node: "a", secondary_node: "b" };
  const berths = [emptyBerth("a", 8192), emptyBerth("b", 8192), emptyBerth("c", 1024)];
  const survey = surveyOf(berths);
  expect(nameOf(relocate(survey, instance, "secondary", demandOf(1024)))).toBe("c");
  expect(relocate(survey, instance, "secondary", demandOf(2048))).toMatch(/FailMem: 1$/);
  expect(nameOf(relocate(survey, instance, "secondary", { ...demandOf(2048), ignoreSoftErrors: true }))).toBe(
    "c",
  );
  expect(nameOf(takeOver(survey, instance, demandOf(2048, 0)))).toBe("b");
  berths[1].isOpen = false;
  expect(takeOver(survey, instance, demandOf(2048, 0))).toBe("Node b is not in service");
});
