import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { AllowList } from "../../../agent-bridge/allow-list.ts";
import { parseConfig, printableConfig } from "../../../agent-bridge/config.ts";
import { credentialResolver } from "../../../agent-bridge/credentials/resolver.ts";
import { scratchDirectory } from "../core-fixtures.ts";

const TABLE = 'password_file = "password"\nnetworks = ["127.0.0.1"]';

function configWith(table, password = " s3cret \n") {
  const directory = scratchDirectory();
  writeFileSync(`${directory}/password`, password);
  const top =
    'url = "http://127.0.0.1"\ntoken = "t"\nstate_dir = "s"\n[allow]\nbmc_networks = ["127.0.0.0/8"]';
  return parseConfig(`${top}\n[credentials.rack]\n${table}`, directory);
}

test("reads the password at each use, spaces and all, and never prints it", async () => {
  const config = configWith(TABLE);
  const resolve = () => credentialResolver(config.credentials)({ credential: "rack", username: "root" });
  expect(await resolve()).toEqual({ credential: "rack", username: "root", password: " s3cret " });
  expect(printableConfig(config)).not.toContain("s3cret");
  writeFileSync(config.credentials.rack.password_file, "rotated");
  expect((await resolve()).password).toBe("rotated");
});

test.for([
  ["", undefined, "names no user"],
  ['username = "admin"', "root", "is for another user"],
])("refuses a credential with %j for the user %s", async ([line, username, message]) => {
  const resolve = credentialResolver(configWith(`${TABLE}\n${line}`).credentials);
  await expect(resolve({ protocol: "ipmi", credential: "rack", username })).rejects.toThrow(message);
});

test.for([
  ['password_file = "password"', "x", "credentials.rack.networks: is missing"],
  ['password_file = "password"\nnetworks = []', "x", "must list the addresses"],
  [`${TABLE}\npassword = "s3cret"`, "x", "use one of username, password_file, networks"],
  [TABLE.replace('"password"', '"missing"'), "x", "credentials.rack.password_file: cannot be read"],
  [TABLE, "\n", "the password alone"],
  [TABLE, "admin\ns3cret\n", "the password alone"],
])("refuses the table %j with the file %j", ([table, password, message]) => {
  expect(() => configWith(table, password)).toThrow(message);
});

test("follows a name only to addresses within the credential's networks, each time that it is resolved", async () => {
  const { allow, credentials } = configWith(TABLE);
  const answers = [["127.0.0.2", "127.0.0.1"], ["127.0.0.2"]];
  const list = new AllowList({ ...allow, credentials }, async () => answers.shift());
  expect(await list.bmcAddresses("bmc", "rack")).toEqual(["127.0.0.1"]);
  await expect(list.bmcAddresses("bmc", "rack")).rejects.toThrow("may not be sent to the BMC at 127.0.0.2");
});
