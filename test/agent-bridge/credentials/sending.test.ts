/** Where a named credential's password goes, over each protocol. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { credentialResolver } from "../../../agent-bridge/credentials/resolver.ts";
import { control, ipmiBmc } from "../bmc/control.ts";
import { LOGIN, mockRedfish, SYSTEM } from "../bmc/mock-redfish.ts";
import { allowing, scratchDirectory } from "../core-fixtures.ts";

const NAMED = { credential: "rack", username: undefined, password: undefined };

function holding(network, resolver = undefined) {
  const password_file = `${scratchDirectory()}/password`;
  writeFileSync(password_file, "s3cret\n");
  const credentials = { rack: { username: "admin", password_file, networks: [network] } };
  const allow = allowing({ bmc_networks: ["127.0.0.0/8"], credentials }, resolver);
  return { allow, resolve: credentialResolver(credentials) };
}

async function overIpmi(network) {
  const socket = createSocket("udp4").on("message", (data, from) =>
    socket.send(data, from.port, from.address),
  );
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  const ipmitool = `${scratchDirectory()}/ipmitool`;
  const calls = `${ipmitool}.calls`;
  const script = `#!/bin/sh\necho "$IPMI_PASSWORD|$*" >>'${calls}'; echo "Chassis Power is on"`;
  writeFileSync(ipmitool, script, { mode: 0o755 });
  return { calls, ...control(ipmiBmc(socket.address().port, NAMED), { ipmitool, ...holding(network) }) };
}

test("ipmitool gets the password in its environment alone, for commands and for the console", async () => {
  const { calls, power, serialConsole } = await overIpmi("127.0.0.1");
  expect(await power("on")).toEqual({ power: "on" });
  expect(readFileSync(calls, "utf8")).toMatch(/^s3cret\|(?!.*s3cret).* -H 127\.0\.0\.1 .* -U admin /);
  const { args, env } = await serialConsole();
  expect(env).toEqual({ IPMI_PASSWORD: "s3cret" });
  expect(args.join(" ")).toMatch(/^(?!.*s3cret).* -U admin .* sol activate$/);
});

test("ipmitool is not run for an address that the credential is not bound to", async () => {
  const { calls, power, serialConsole } = await overIpmi("127.0.0.2");
  await expect(power("on")).rejects.toThrow("may not be sent to the BMC at 127.0.0.1");
  await expect(serialConsole()).rejects.toThrow("may not be sent to the BMC at 127.0.0.1");
  expect(existsSync(calls)).toBe(false);
});

test.for([
  ["session", LOGIN],
  ["session", SYSTEM],
  ["basic", SYSTEM],
])("a %s sign-in does not follow a redirect of %s to another origin", async ([authType, moved]) => {
  const other = await mockRedfish();
  const redirect = { status: 307, headers: { location: other.url + moved } };
  const { bmc } = await mockRedfish(({ path }) => (path === moved ? redirect : undefined));
  const { send } = control({ ...bmc, ...NAMED, authType }, holding("127.0.0.1"));
  await expect(send("system.get")).rejects.toThrow(`redirects to ${other.url}`);
  expect(other.requests).toEqual([]);
});

test.for([
  ["127.0.0.1", 1],
  ["127.0.0.2", 0],
])(
  "after a redirect within its origin, a BMC whose name leads to %s gets %i sign-ins",
  async ([next, count]) => {
    let address = "127.0.0.1";
    const { bmc, port, sessions } = await mockRedfish((request) => {
      if (request.path === LOGIN) {
        address = next;
        return { status: 307, headers: { location: "/moved" } };
      }
      if (request.path === "/moved") request.path = LOGIN;
    });
    const named = { ...bmc, ...NAMED, address: `http://bmc.test:${port}` };
    const { send } = control(
      named,
      holding("127.0.0.1", async () => [address]),
    );
    const outcome = await send("system.get").then(
      ({ power }) => power,
      ({ message }) => message,
    );
    expect(outcome).toMatch(count ? /^off$/ : /may not be sent to the BMC at 127.0.0.2/);
    expect(sessions.size).toBe(count);
  },
);
