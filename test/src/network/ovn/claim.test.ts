import { afterAll, expect, it, vi } from "vitest";
import { OvnPath } from "../../../../src/bridges/protocol/ovn.ts";
import { OvnWitness } from "../../../support/ovn-witness.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const PATH = "/rackwire/v1/ovn";
const WIPES = { inserts: 0, updates: 1, deletes: 7 };
const rackwire = useRackwire();
const [ovn, second] = [new OvnWitness(rackwire), new OvnWitness(rackwire)];
afterAll(() => second.close());

const status = () => rackwire.ok("GET", PATH);
const accept = async (consent) => (await rackwire.request("POST", `${PATH}/accept`, consent)).status;

it("without an OVN, the routes and commands say that none is attached", async () => {
  expect(await status()).toMatchObject({ attached: false, state: "detached", lag: null });
  expect((await rackwire.request("GET", `${PATH}/plan`)).error).toContain("No OVN is attached");
  expect(await accept({ database: "first", updates: 0, deletes: 0 })).toBe(404);
  expect(await rackwire.command("ovn", "plan")).toMatchObject({
    code: 4,
    stdout: expect.stringContaining("No OVN is attached"),
  });
});

it("an OVN that a sync would wipe is stopped, and asking again writes nothing", async () => {
  await ovn.connect("one");
  expect(await ovn.claim(null, WIPES)).toContain("did not put there");
  const problem = await ovn.claim("another:5:1000", WIPES);
  expect(problem).toMatch(/another deployment.*rackwire ovn accept/);
  const logged = await rackwire.changes();
  await ovn.claim("another:5:1000", WIPES);
  expect(await rackwire.changes()).toEqual(logged);
  Object.assign(ovn.status, { state: "halted", problem });
  expect(await status()).toMatchObject({ attached: false, state: "halted", problem });
});

it("the stop is lifted only for the plan that the operator saw", async () => {
  ovn.plan = {
    ...WIPES,
    differences: [{ action: "delete", table: "Logical_Switch", key: "a\u001b[2J", unit: null }],
  };
  expect(await accept({ database: "first", updates: 1, deletes: 6 })).toBe(409);
  expect(await accept({ database: "other", updates: 1, deletes: 7 })).toBe(409);
  expect(await accept({})).toBe(400);
  expect(await rackwire.command("ovn", "accept")).toMatchObject({
    code: 2,
    output: expect.stringMatching(/delete Logical_Switch a\?\[2J[\s\S]*update 1 and delete 7/),
  });
  expect(await ovn.claim("another:5:1000", WIPES)).not.toBeNull();
  expect((await rackwire.command("ovn", "accept", "--yes")).code).toBe(0);
  expect(await ovn.claim("another:5:1000", WIPES)).toBeNull();
  Object.assign(ovn.status, { state: "writing", problem: null });
  expect(await accept({ database: "first", updates: 1, deletes: 7 })).toBe(409);
});

it("its own mark allows any plan, and one from changes that the record lacks does not", async () => {
  const { mark } = (await ovn.post(OvnPath.wanted, { cursor: null })).body;
  expect(await ovn.claim(mark, WIPES)).toBeNull();
  expect(await ovn.claim(mark.replace(/\d+$/, "1"), WIPES)).toContain("restored from a backup");
  expect((await ovn.post(OvnPath.observations, { database: "first" })).status).toBe(409);
  expect(await ovn.claim(mark, WIPES)).toBeNull();
});

it("the status counts what OVN has yet to get", async () => {
  ovn.status.sequence = (await rackwire.changes()).at(-1).sequence;
  await rackwire.enrol();
  expect((await status()).lag).toEqual({ entries: 0, seconds: 0 });
  expect((await rackwire.command("ovn", "status")).code).toBe(0);
  const { address_scope } = await rackwire.ok("POST", "/v2.0/address-scopes", {
    address_scope: { project_id: "p", ip_version: 4 },
  });
  await rackwire.ok("DELETE", `/v2.0/address-scopes/${address_scope.id}`);
  const { code, stdout } = await rackwire.command("ovn", "status", "--json");
  const { lag, ...rest } = JSON.parse(stdout);
  expect([code, rest]).toMatchObject([2, { attached: true, bridge: "one", pending_changes: 1 }]);
  expect(lag.entries).toBeGreaterThanOrEqual(2);
  expect(lag.seconds).toBeGreaterThan(0);
});

it("a second OVN is refused while the first is connected, and a wiped one just syncs", async () => {
  second.status.database = "second";
  await second.connect("two");
  expect(await second.claim()).toContain("through bridge one");
  ovn.status.database = "wiped";
  expect(await ovn.claim()).toBeNull();
  ovn.close();
  await vi.waitUntil(async () => (await status()).bridges.length === 1);
  expect(await second.claim()).toBeNull();
  expect(await status()).toMatchObject({ database: "second", bridge: "two" });
});
