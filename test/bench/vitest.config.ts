/** `npm run bench [name]` runs each `NAME.bench.ts`, one at a time, with the tests' own support code. */
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    include: ["test/bench/*.bench.ts"],
    globalSetup: ["test/support/build.ts"],
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 3_600_000,
    hookTimeout: 3_600_000,
  },
});
