import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createUser, SYSTEM, signIn, signInWith } from "../../support/identity.ts";
import { basic, useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();

test("no password, token or BMC secret reaches the log, an error, the change log or the disk", async () => {
  const [first, second, mistyped, chosen, bmc] = ["first", "second", "mistyped", "chosen", "bmc"].map(
    (word) => `${word}-s3cr3t`,
  );
  const user = await createUser(rackwire, { system: true, roles: ["admin"], password: first });
  const token = user.auth["X-Auth-Token"];
  const credentials = `/v3/users/${user.id}/application_credentials`;
  const { id } = (
    await rackwire.ok("POST", credentials, { application_credential: { name: "a", secret: chosen } }, user)
  ).application_credential;
  const fromCredential = await signInWith(rackwire, "application_credential", { id, secret: chosen });
  const node = await rackwire.enrol({ driver: "redfish", driver_info: { redfish_password: bmc } }, user);
  const onToken = (method) =>
    rackwire.request(method, "/v3/auth/tokens", undefined, { headers: { "X-Subject-Token": token } });
  await onToken("DELETE");
  await rackwire.ok("POST", `/v3/users/${user.id}/password`, {
    user: { original_password: first, password: second },
  });

  const domain = { id: "default" };
  const refusals = [
    await signInWith(rackwire, "password", { user: { id: user.id, password: mistyped } }),
    await signInWith(rackwire, "password", { user: { name: second, domain, password: user.name } }),
    await signInWith(
      rackwire,
      "password",
      { user: { id: user.id, password: second } },
      { project: { id: second } },
    ),
    await signInWith(rackwire, "password", { user: { id: user.id, password: [second] } }),
    await signInWith(rackwire, "password", second),
    await signInWith(rackwire, second, {}),
    await signInWith(rackwire, "application_credential", { id: chosen, secret: id }),
    await signInWith(rackwire, "token", { id: token }, SYSTEM),
    await onToken("GET"),
    await rackwire.request("POST", "/v3/auth/tokens", `{"password": "${second}`),
    await rackwire.request("GET", "/v1/nodes", undefined, { auth: basic(second, user.name) }),
    await rackwire.request("GET", "/v1/nodes", undefined, user),
    await rackwire.request("POST", "/v3/users", { user: { name: user.name, password: second } }),
    await rackwire.request("PATCH", `/v3/users/${user.id}`, { user: { password: { second } } }),
    await rackwire.request(
      "POST",
      credentials,
      { application_credential: { name: "a", secret: chosen } },
      { auth: await signIn(rackwire, { id: user.id, password: second }, SYSTEM) },
    ),
  ];
  expect(refusals.filter(({ status }) => status < 400 || status >= 500)).toEqual([]);

  const changes = await rackwire.changes();
  expect(changes).toContainEqual(
    expect.objectContaining({
      type: "identity.authenticate.failure",
      payload: { method: "password", address: "127.0.0.1", user_name: user.name, reason: "credentials" },
    }),
  );
  const told = JSON.stringify([
    changes,
    refusals.map(({ text }) => text),
    node,
    await rackwire.ok("GET", "/v3/users"),
  ]);
  const files = readdirSync(join(rackwire.state, "data"), { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  );
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
  expect(stored.includes(user.name)).toBe(true);
  expect(told).not.toContain("pbkdf2");
  for (const [where, text] of Object.entries({ told, stored, log: rackwire.process.output() })) {
    expect(
      ["s3cr3t", token, fromCredential.token].filter((secret) => text.includes(secret)),
      where,
    ).toEqual([]);
  }
});
