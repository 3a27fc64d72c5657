import { expect, test } from "vitest";
import { Throttle } from "../../../../src/identity/sign-in/ledger.ts";
import { createDomain, createProject, createUser, signInWith } from "../../../support/identity.ts";
import { basic } from "../../../support/rackwire.ts";
import { from, statusOfNodes, useIsolates } from "../deployment.ts";

const { rackwire, rows, addNode } = useIsolates({ rackwire: {} });

const times = (count, call) => Promise.all(Array.from({ length: count }, (_, index) => call(index)));
const count = (statuses, status) => statuses.filter((each) => each === status).length;
const byPassword = (client, { name }, password) =>
  signInWith(client, "password", { user: { name, domain: { id: "default" }, password } });
const entriesFrom = async (address) =>
  (await rackwire.changes()).filter(({ payload }) => payload.address === address);

async function newUser() {
  const user = await createUser(rackwire, { system: true, roles: ["reader"] });
  const path = `/v3/users/${user.id}/application_credentials`;
  const made = await rackwire.ok("POST", path, { application_credential: { name: "a" } }, user);
  return { ...user, credential: made.application_credential };
}

test.each([
  ["password", 1, (client, user, secret = user.password) => byPassword(client, user, secret)],
  [
    "basic",
    2,
    (client, user, secret = user.password) =>
      client.request("GET", "/v1/nodes", undefined, { auth: basic(user.name, secret) }),
  ],
  [
    "application_credential",
    3,
    (client, { credential }, secret = credential.secret) =>
      signInWith(client, "application_credential", { id: credential.id, secret }),
  ],
])(
  "parallel guesses by %s stop at the limit for their /64, and lock nobody out elsewhere",
  async (method, net, attempt) => {
    const user = await newUser();
    const at = (host) => from(rackwire, `2001:db8:0:${net}::${host}`);
    expect((await attempt(at(1), user)).status).toBeLessThan(300);
    const statuses = await times(
      40,
      async (index) => (await attempt(at(index + 1), user, `guess ${index}`)).status,
    );
    expect([count(statuses, 401), count(statuses, 429)]).toEqual([
      Throttle.perAccount,
      40 - Throttle.perAccount,
    ]);

    const blocked = await attempt(at(1), user);
    expect([blocked.status, blocked.headers.get("Retry-After")]).toEqual([
      429,
      expect.stringMatching(/^[1-9]\d*$/),
    ]);
    expect((await attempt(from(rackwire, `192.0.2.${net}`), user)).status).toBeLessThan(300);
    expect(await statusOfNodes(at(1), user.auth)).toBe(200);
    expect((await attempt(at(1), await newUser())).status).toBeLessThan(300);

    const refusals = (await rackwire.changes(user.id)).filter(
      ({ type }) => type === "identity.authenticate.failure",
    );
    const reasons = refusals.map(({ payload }) => payload.reason);
    expect([count(reasons, "credentials"), count(reasons, "throttled")]).toEqual([Throttle.perAccount, 1]);
    expect(refusals[0].payload).toMatchObject({
      method,
      user_name: user.name,
      address: expect.stringContaining("2001:db8"),
    });
  },
);

test("changing a password is no way around the throttle", async () => {
  const user = await newUser();
  const change = (index) =>
    from(rackwire, "192.0.2.20").request("POST", `/v3/users/${user.id}/password`, {
      user: { original_password: `${index}`, password: "new" },
    });
  const statuses = (await times(12, change)).map(({ status }) => status);
  expect([count(statuses, 401), count(statuses, 429)]).toEqual([10, 2]);
});

test("a busy Basic client is not throttled, and is recorded once", async () => {
  const user = await newUser();
  const request = () => statusOfNodes(from(rackwire, "192.0.2.30"), basic(user.name, user.password));
  expect(count([...(await times(15, request)), ...(await times(15, request))], 200)).toBe(30);
  expect(await entriesFrom("192.0.2.30")).toMatchObject([
    { type: "identity.authenticate.success", actor: user.id, payload: { method: "basic" } },
  ]);
});

test("right passwords that are checked at the same time are not taken for guesses", async () => {
  const namesakes = await times(3 * Throttle.perAccount, async () => {
    const { id } = await createDomain(rackwire);
    await rackwire.ok("POST", "/v3/users", { user: { name: "ci", domain_id: id, password: id } });
    return { name: "ci", domain: { id }, password: id };
  });
  const client = from(rackwire, "192.0.2.35");
  const answers = await Promise.all(namesakes.map((user) => signInWith(client, "password", { user })));
  expect(answers.map(({ status }) => status)).toEqual(namesakes.map(() => 201));
});

test("an unknown user, a disabled one and a wrong password get the same answer", async () => {
  const client = from(rackwire, "192.0.2.40");
  const [user, disabled] = [await newUser(), await newUser()];
  await rackwire.ok("PATCH", `/v3/users/${disabled.id}`, { user: { enabled: false } });
  const answers = [
    await byPassword(client, user, "x"),
    await byPassword(client, { name: "nobody" }, "x"),
    await byPassword(client, disabled, disabled.password),
  ];
  expect(new Set(answers.map(({ status, text }) => status + text)).size).toBe(1);
});

test("under Basic a user has their system roles, or else their default project's, and policy applies", async () => {
  const project = await createProject(rackwire);
  await addNode("theirs", project.id);
  await addNode("unowned");
  const as = ({ name, password }, method, path) =>
    rackwire.request(method, path, undefined, { auth: basic(name, password) });
  const names = async (user) => (await as(user, "GET", "/v1/nodes")).body.nodes.map((node) => node.name);
  const reader = await createUser(rackwire, {
    system: true,
    roles: ["reader"],
    default_project_id: project.id,
    password: "pä:ß",
  });
  expect(await names(reader)).toEqual(["theirs", "unowned"]);
  expect((await as(reader, "DELETE", "/v1/nodes/unowned")).status).toBe(403);
  expect(await names(await createUser(rackwire, { project, default_project_id: project.id }))).toEqual([
    "theirs",
  ]);
  expect(await as(await createUser(rackwire, { project }), "GET", "/v1/nodes")).toMatchObject({
    status: 401,
    error: expect.stringContaining("default project"),
  });
});

test("strangers at many addresses together add only so many refusals an hour", async () => {
  const refusals = "from change_log where type = 'identity.authenticate.failure'";
  await rows(`with recursive n(i) as (select count(*) ${refusals} union all select i + 1 from n where i < 997)
    insert into change_log (type, resource_id, projects, payload, request_id, created_at)
    select 'identity.authenticate.failure', '', '[]', '{}', '', ${Date.now()} from n`);
  const answers = await times(5, (index) =>
    byPassword(from(rackwire, `198.51.100.${index}`), { name: "nobody" }, "x"),
  );
  expect(answers.map(({ status }) => status)).toEqual(Array(5).fill(401));
  expect(await rows(`select count(*) as total ${refusals}`)).toEqual([{ total: 1000 }]);
});
