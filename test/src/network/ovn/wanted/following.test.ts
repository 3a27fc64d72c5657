/** `FUZZ_SEED` and `FUZZ_ROUNDS` ask for other and more changes. */
import { expect, it } from "vitest";
import { Random } from "../../../../conformance/random.ts";
import { networkUser } from "../../../../support/network.ts";
import { useRackwire } from "../../../../support/rackwire.ts";
import { attachOvn, bridgeWith, Follower } from "./follower.ts";
import { randomChanges } from "./random-changes.ts";

const rackwire = useRackwire(["--no-demo", "--dns-domain", "example.org."]);
const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 4);

/** The most units that a change of one small thing may send: its own, and its few neighbours'. */
const BOUNDS = {
  port: 4,
  "change pairs": 5,
  rule: 1,
  addresses: 1,
  "change group": 1,
  subport: 1,
  forwarding: 1,
  router: 4,
};

it("after each of many random changes, the units that were followed equal a fresh read", async () => {
  const random = new Random(process.env.FUZZ_SEED ?? "1");
  const admin = await networkUser(rackwire, ["admin", "service"]);
  const quota = { router: -1, security_group: -1, security_group_rule: -1, rbac_policy: -1 };
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { network_quotas: quota });
  const auth = await bridgeWith(rackwire, "follower");
  const follower = new Follower(rackwire, auth);
  const { begin, changes } = randomChanges(rackwire, admin, await attachOvn(rackwire, auth), random);
  await follower.sentFor(begin);

  const succeeded = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of random.some(Object.keys(changes), Infinity)) {
      let { status } = await changes[name]();
      for (let tries = 1; status >= 400 && status < 500 && tries < 4; tries++)
        ({ status } = await changes[name]());
      expect(status, name).toBeLessThan(500);
      if (status < 300) succeeded.add(name);

      const pages = await follower.catchUp();
      const fresh = new Follower(rackwire, auth);
      await fresh.catchUp();
      expect(follower.units, `after "${name}" in round ${round}`).toEqual(fresh.units);
      expect(pages.map(({ restart }) => restart)).toEqual([false]);
      expect(pages[0].units.length, name).toBeLessThanOrEqual(BOUNDS[name] ?? Infinity);
    }
  }
  expect(succeeded.size / Object.keys(changes).length).toBeGreaterThan(0.9);
}, 600_000);
