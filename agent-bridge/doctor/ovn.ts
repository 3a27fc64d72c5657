/** Asks each OVSDB server which databases it has. It takes no lock and writes nothing. */
import { messageOf } from "../error-text.ts";
import { type OvnConfig, readTlsFiles } from "../ovn/config.ts";
import { Connection } from "../ovn/ovsdb/connection.ts";
import { dial, parseRemotes, type Remote, type TlsFiles } from "../ovn/ovsdb/remote.ts";
import { type Finding, findings } from "./finding.ts";

const DATABASES = [
  ["northbound", "OVN_Northbound"],
  ["southbound", "OVN_Southbound"],
] as const;

async function problemWith(remote: Remote, database: string, files: TlsFiles | undefined) {
  const connection = new Connection(dial(remote, files));
  try {
    const hasIt = await connection.call(
      "list_dbs",
      [],
      (names) => Array.isArray(names) && names.includes(database),
    );
    return hasIt ? undefined : `it does not have ${database}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    connection.close("done");
  }
}

export async function* checkOvn(config: OvnConfig): AsyncGenerator<Finding> {
  const files = readTlsFiles(config);
  for (const [key, database] of DATABASES) {
    const { ok, warn, fail } = findings(`ovn.${key}`);
    const remotes = parseRemotes(config[key]) ?? [];
    const problems = await Promise.all(remotes.map((remote) => problemWith(remote, database, files)));
    // One server of a cluster may be away.
    const report = problems.includes(undefined) ? warn : fail;
    yield* remotes.map((remote, index) => {
      if (problems[index] === undefined) return ok(`${remote.text} has ${database}.`);
      const access =
        "path" in remote
          ? "this user may open its socket"
          : remote.tls
            ? "each side trusts the other's CA"
            : "no firewall is in between";
      return report(
        `${remote.text} cannot be used: ${problems[index]}.`,
        `Check ovn.${key}, that the server listens there, and that ${access}.`,
      );
    });
  }
}
