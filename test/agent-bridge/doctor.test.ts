/** Against the real control plane, it is tested in test/cli/serve.test.ts. */
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { doctor } from "../support/doctor.ts";
import { scratchDirectory } from "./core-fixtures.ts";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("a config that cannot be used exits with 2, and names the key", async () => {
  const { code, output, statuses } = await doctor({ url: "ftp://x", token: "hush" });
  expect([code, statuses]).toEqual([2, { config: "fail" }]);
  expect(output).toContain("url: must be");
  expect(output).not.toContain("hush");
});

test("each fault of a host is found, with a way to mend it", async () => {
  // A control plane that is an hour ahead, behind a proxy that passes no WebSocket.
  const plane = await listening(
    createHttpServer(({ url }, response) => {
      const headers = {
        date: new Date(Date.now() + 3_600_000).toUTCString(),
        "x-openstack-request-id": "req-1",
      };
      response.writeHead(url === "/healthcheck" ? 200 : 426, headers).end();
    }),
  );
  const northbound = await listening(
    createServer((socket) =>
      socket.on("data", (call) =>
        socket.write(JSON.stringify({ id: JSON.parse(call).id, result: ["OVN_Northbound"], error: null })),
      ),
    ),
  );
  const empty = scratchDirectory();
  const subnets = [{ dhcp: "proxy", cidr: "192.0.2.0/24", interface: "absent0" }];
  const { code, statuses, messages, mends } = await doctor(
    {
      url: `http://${plane}`,
      token: "hush",
      netboot: {
        listen: plane,
        dnsmasq: `${empty}/dnsmasq`,
        ipxe_directory: empty,
        loader_directory: empty,
        subnets,
      },
      ovn: { northbound: `tcp:${northbound},unix:${empty}/gone`, southbound: `tcp:${northbound}` },
      switches: { hook: [process.execPath] },
      hypervisor: { address: "127.0.0.1", qemu: `${empty}/qemu` },
    },
    { PATH: empty },
  );
  const failing = [
    "tools.ipmitool",
    "tools.dnsmasq",
    "tools.ipxe",
    "tools.qemu",
    "ports.netboot",
    "ports.interface",
    "clock",
    "tunnel",
    "ovn.southbound",
  ];
  expect(code).toBe(1);
  for (const check of failing)
    expect([check, statuses[check], mends[check]]).toEqual([check, "fail", expect.any(String)]);
  expect(statuses).toMatchObject({
    state_dir: "ok",
    "tools.switch-hook": "ok",
    "tools.loaders": "warn",
    token: "ok",
    "ovn.northbound": "warn",
  });
  expect(messages.clock).toMatch(/is 3\d{3} s behind/);
});
