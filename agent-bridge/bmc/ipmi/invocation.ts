/** How ipmitool is started. Secrets go in its environment, since anyone can read a command line. */
import type { IpmiBmc } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";

const BRIDGING_FLAGS = [
  ["-m", "localAddress"],
  ["-B", "transitChannel"],
  ["-T", "transitAddress"],
  ["-b", "targetChannel"],
  ["-t", "targetAddress"],
] as const;

/** ipmitool reads the Kg key as raw bytes, and Node can only put UTF-8 in an environment. */
const EXPORT_RAW_KEY = `key=$(printf "$KG_OCTAL."); export IPMI_KGKEY="\${key%.}"; `;
/** Node's own pipes are sockets, which cannot be opened as /dev/stdin. */
const SCRIPT_ON_STDIN = " exec /dev/stdin <<END\n$IPMI_SCRIPT\nEND";
/** ipmitool drops the further words of a script's line, and says nothing. */
const MOST_SCRIPT_WORDS = 64;

export interface Invocation {
  file: string;
  args: string[];
  env: Record<string, string>;
}

export function checkSettings({
  port,
  username = "",
  password = "",
  version,
  hexKgKey,
  bridging,
}: IpmiBmc): void {
  const maxPasswordBytes = version === "2.0" ? 20 : 16;
  const refuseUnless = (valid: boolean, problem: string) => {
    if (!valid) throw new CommandFailure("refused", `The node's ${problem}.`);
  };
  const fits = (text: string, bytes: number) => Buffer.byteLength(text) <= bytes && !text.includes("\0");
  refuseUnless(Number.isInteger(port) && port > 0 && port < 65_536, "ipmi_port must be from 1 to 65535");
  refuseUnless(fits(username, 16), "ipmi_username must be text of at most 16 bytes");
  refuseUnless(
    fits(password, maxPasswordBytes),
    `ipmi_password must be text of at most ${maxPasswordBytes} bytes for IPMI ${version}`,
  );
  refuseUnless(
    Object.values(bridging ?? {}).every((value) => value === undefined || /^(\d+|0x[\da-f]+)$/i.test(value)),
    "IPMI bridging addresses and channels must be decimal or 0x numbers",
  );
  if (!hexKgKey) return;
  refuseUnless(version === "2.0", "ipmi_hex_kg_key needs ipmi_protocol_version 2.0");
  refuseUnless(
    /^(0x)?([\da-f]{2}){1,20}$/i.test(hexKgKey),
    "ipmi_hex_kg_key must be 1 to 20 pairs of hex digits",
  );
  refuseUnless(
    !keyBytes(hexKgKey).includes(0),
    "ipmi_hex_kg_key has a zero byte, which ipmitool takes only on its command line, where others could read it. Give the BMC a key without one",
  );
}

export function invocation(
  program: string,
  bmc: IpmiBmc,
  { address, cipherSuite }: { address: string; cipherSuite: number | undefined },
  command: string[],
  isSecret = false,
): Invocation {
  const option = (flag: string, value: string | number | undefined) =>
    value === undefined ? [] : [flag, `${value}`];
  const args = [
    ...[
      "-I",
      bmc.version === "2.0" ? "lanplus" : "lan",
      "-H",
      address,
      "-p",
      `${bmc.port}`,
      "-L",
      bmc.privilege,
    ],
    ...option("-U", bmc.username || undefined),
    ...option("-C", cipherSuite),
    ...BRIDGING_FLAGS.flatMap(([flag, field]) => option(flag, bmc.bridging?.[field])),
    // Without -v, it does not say why a session was refused.
    ...["-R", "2", "-N", "2", "-v", "-E"],
  ];
  const env: Invocation["env"] = { IPMI_PASSWORD: bmc.password ?? "" };
  if (bmc.hexKgKey) {
    args.push("-K");
    env.KG_OCTAL = keyBytes(bmc.hexKgKey)
      .map((byte) => `\\${byte.toString(8).padStart(3, "0")}`)
      .join("");
  }
  const asScript = isSecret && command.length <= MOST_SCRIPT_WORDS;
  if (asScript) env.IPMI_SCRIPT = command.join(" ");
  else args.push(...command);
  if (!bmc.hexKgKey && !asScript) return { file: program, args, env };
  const shell = `${bmc.hexKgKey ? EXPORT_RAW_KEY : ""}exec "$@"${asScript ? SCRIPT_ON_STDIN : ""}`;
  return { file: "/bin/sh", args: ["-c", shell, "sh", program, ...args], env };
}

/** Without the zeros at the end, which are only padding. */
function keyBytes(hex: string): number[] {
  const bytes = [...Buffer.from(hex.replace(/^0x/i, ""), "hex")];
  return bytes.slice(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
}
