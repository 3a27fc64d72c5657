/** OpenIPMI's ipmi_sim as the BMC of a chassis. */
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import type { BootSettings, Chassis } from "../../agent-bridge/simulator/chassis.ts";
import type { Account } from "../../agent-bridge/simulator/redfish-sessions.ts";
import { startDaemon } from "./daemon.ts";
import type { Layout } from "./layout.ts";

const PORT = 623;

/** ipmi_sim's words for boot devices. */
const DEVICES: Record<string, BootSettings["device"]> = {
  none: "none",
  pxe: "pxe",
  default: "disk",
  cdrom: "cdrom",
  bios: "bios",
};

export async function startIpmiBmc(
  name: string,
  chassis: Chassis,
  serialPort: number,
  account: Account,
  layout: Layout,
) {
  const directory = join(layout.run, `${name}.ipmi`);
  mkdirSync(directory);
  const write = (file: string, lines: string[]) =>
    writeFileSync(join(directory, file), `${lines.join("\n")}\n`, { mode: 0o700 });

  // ipmi_sim runs a program for each chassis command. This one passes its arguments on to `control`.
  const server = createServer((socket) =>
    socket.once("data", async (line) =>
      socket.end(await control(chassis, line.toString().trim().split(" "))),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  write("chassis", ["#!/bin/bash", `exec 3<>/dev/tcp/127.0.0.1/${port}`, 'echo "$*" >&3', "cat <&3"]);

  write("lan.conf", [
    `name "${name}"`,
    "set_working_mc 0x20",
    "startlan 1",
    `addr 127.0.0.1 ${PORT}`,
    "priv_limit admin",
    "allowed_auths_admin md5",
    "guid a123456789abcdefa123456789abcdef",
    "endlan",
    'chassis_control "./chassis"',
    `sol "tcp:127.0.0.1:${serialPort}" 115200`,
    `user 2 true "${account.username}" "${account.password}" admin 10 md5`,
  ]);
  write("bmc.emu", [
    "mc_setbmc 0x20",
    "mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02 persist_sdr",
    "sel_enable 0x20 1000 0x0a",
    "mc_enable 0x20",
  ]);
  const ipmiSim = "ipmi_sim -c lan.conf -f bmc.emu -s . -n".split(" ");
  startDaemon(["env", "--chdir", directory, ...ipmiSim], layout.log(`${name}.ipmi`));

  return {
    driverInfo: {
      ipmi_address: "127.0.0.1",
      ipmi_port: PORT,
      ipmi_username: account.username,
      ipmi_password: account.password,
      // ipmi_sim does not list its cipher suites, and asking costs ipmitool 10 s.
      ipmi_cipher_suite: 3,
    },
  };
}

async function control(chassis: Chassis, [verb, item, value = ""]: string[]): Promise<string> {
  switch (`${verb} ${item}`) {
    case "get power":
      return `power:${(await chassis.getPower()) === "on" ? 1 : 0}\n`;
    case "get boot": {
      const { device } = await chassis.getBoot();
      return `boot:${Object.keys(DEVICES).find((word) => DEVICES[word] === device)}\n`;
    }
    case "set power":
      await chassis.setPower(value === "1" ? "on" : "off");
      break;
    case "set shutdown":
      await chassis.setPower("off");
      break;
    case "set reset":
      await chassis.setPower("off");
      await chassis.setPower("on");
      break;
    case "set boot":
      // ipmi_sim drops the flag that tells one boot from all of them.
      await chassis.setBoot({ device: DEVICES[value] ?? "none", override: "continuous" });
  }
  return "";
}
