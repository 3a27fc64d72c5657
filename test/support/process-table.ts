import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return "";
  }
}

/** The processes that have not ended. Linux is read directly, since a slim container has no `ps`. */
export function liveProcesses() {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          .map((pid) => /^(?<pid>\d+) \((?<name>.*)\) (?<state>\S) (?<parent>\d+)/.exec(statOf(pid)))
      : execFileSync("ps", ["-Ao", "pid=,ppid=,state=,comm="], { encoding: "utf8" })
          .split("\n")
          .map((line) => /(?<pid>\d+) +(?<parent>\d+) +(?<state>\S)\S* +(?<name>.*)/.exec(line));
  return rows
    .filter((row) => row && row.groups.state !== "Z")
    .map(({ groups }) => ({ pid: Number(groups.pid), parent: Number(groups.parent), name: groups.name }));
}
