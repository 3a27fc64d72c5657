/** What iPXE does: fetch the machine's script, then the kernel and the ramdisk that it names. */
import * as v from "valibot";
import { callLoopback, keepTrying } from "./loopback-client.ts";

interface NetworkBoot {
  mac: string;
  /** What DHCP would tell, once a bridge is there to tell it. */
  bootUrl(): string | undefined;
  onScript(): Promise<void>;
  signal: AbortSignal;
}

/** What a machine runs that is not on its disk. With `ipa-api-url` among its arguments, it is the agent. */
export const loaded = v.object({
  /** The URL of the kernel or the ISO, or the path of the iSCSI volume. */
  source: v.string(),
  kernelArguments: v.array(v.string()),
  networkData: v.optional(v.string()),
  hasConfigDrive: v.optional(v.boolean()),
});

export type Loaded = v.InferOutput<typeof loaded>;

/** Null if the script falls through to the disk. */
export function bootFromNetwork(boot: NetworkBoot): Promise<Loaded | null> {
  return keepTrying(boot.signal, () => attempt(boot));
}

async function attempt({ mac, bootUrl, onScript, signal }: NetworkBoot) {
  const server = bootUrl();
  if (server === undefined) return undefined;
  const scriptUrl = new URL(`/boot/${mac}`, server).href;
  const script = await callLoopback(scriptUrl, { signal });
  let text = script?.status === 200 ? script.body.toString() : "";
  if (!text.startsWith("#!ipxe")) return undefined;
  await onScript();

  // Where the bridge's first script ends, while discovery is on.
  if (text.includes("nothing to boot"))
    text = (await callLoopback(new URL(`/discover/${mac}`, server).href, { signal }))?.body.toString() ?? "";

  const [chained] = operands(text, "chain");
  if (chained) text = (await callLoopback(chained, { signal }))?.body.toString() ?? "";
  const volume = /^sanhook --drive 0x80 (\S+)/m.exec(text)?.[1];
  if (volume) return { source: volume, kernelArguments: [] };
  const [iso] = operands(text, "sanboot");
  if (iso)
    return (await callLoopback(iso, { signal }))?.status === 200
      ? { source: iso, kernelArguments: [] }
      : undefined;

  const [kernel, ...kernelArguments] = operands(text, "kernel");
  if (kernel === undefined) return null;
  for (const file of [kernel, ...operands(text, "initrd").slice(0, 1)]) {
    // Wait for a bridge that is away, unless it has come back elsewhere.
    const answer = await keepTrying(signal, async () =>
      bootUrl() === server ? callLoopback(file, { signal }) : null,
    );
    if (answer?.status !== 200) return undefined;
  }
  return { source: kernel, kernelArguments };
}

/** The words of the script's first such command, from its URL up to any `||` or `&&`. */
function operands(script: string, command: "kernel" | "initrd" | "chain" | "sanboot"): string[] {
  const line = new RegExp(`^[ \\t]*${command}\\s.*?(https?://.*)$`, "m").exec(script)?.[1];
  return (
    line
      ?.replace(/\s(\|\||&&).*/, "")
      .trim()
      .split(/\s+/) ?? []
  );
}
