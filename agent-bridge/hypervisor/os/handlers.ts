import type { HostCommandName } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Handlers } from "../../handler.ts";
import type { ImageCache } from "../../images/cache.ts";
import type { HostBasics } from "../host.ts";
import { openCache, writeImage } from "./images.ts";
import { runProgram } from "./program.ts";
import { instanceScript, scriptProblem, verifyChoice } from "./scripts.ts";

export function osHandlers(
  hostOf: (name: string) => HostBasics,
  onCacheOpened?: (cache: ImageCache) => void,
): Handlers<Extract<HostCommandName, `os.${string}`>> {
  const caches = new Map<HostBasics, Promise<ImageCache>>();
  const cacheOf = (host: HostBasics) => {
    const known = caches.get(host);
    if (known) return known;
    const cache = openCache(host);
    caches.set(host, cache);
    cache.then(onCacheOpened, () => caches.delete(host));
    return cache;
  };
  return {
    async "os.verify"({ host, forceVariant, ...choice }, { signal }) {
      const problem = await verifyChoice(hostOf(host), choice, forceVariant, signal).catch((error) => {
        if (error instanceof CommandFailure) return error.message;
        throw error;
      });
      return { problem };
    },
    async "os.run"({ host: name, installation, script, variables }, run) {
      const host = hostOf(name);
      const program = await instanceScript(host, installation, script, variables);
      if (!program) return { output: "" };
      const ending = await runProgram(host, program, run);
      return { problem: scriptProblem(script, ending), output: ending.output };
    },
    async "os.write-image"(args, run) {
      const host = hostOf(args.host);
      await writeImage(host, await cacheOf(host), args, run);
      return {};
    },
  };
}
