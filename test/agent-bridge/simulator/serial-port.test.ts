import { expect, test } from "vitest";
import { SerialPort } from "../../../agent-bridge/simulator/serial-port.ts";

test("only a running machine answers, and only to the latest session", () => {
  const host = { name: "sim-1", power: "off", running: undefined };
  const port = new SerialPort(host);
  const leaving = new AbortController();
  const [first, second] = [port.open(leaving.signal), port.open(leaving.signal)];
  expect(first.errored.message).toContain("taken the console over");
  const type = (keys) => {
    second.write(keys);
    let shown = "";
    for (let chunk = second.read(); chunk; chunk = second.read()) shown += chunk;
    return shown;
  };
  expect(type("hostname\r")).toMatch(/^(\[sim-1 is off, and runs no system\]\s+){2}$/);

  Object.assign(host, { power: "on", running: "image" });
  port.announce("boot-disk");
  expect(type("echo hix\x7f\r\n")).toBe("\r\n[boot-disk]\r\nsim-1# echo hix\b \b\r\nhi\r\nsim-1# ");
  expect(type("constructor\n")).toContain("constructor: not found");
  leaving.abort();
  expect(second.destroyed).toBe(true);
});
