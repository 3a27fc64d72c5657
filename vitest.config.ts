import { defineConfig } from "vitest/config";

const LONG = "test/**/*.long.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "long" ? LONG : "test/**/*.test.ts"],
    exclude: ["test/{lab,conformance,console,package}/**", ...(mode === "long" ? [] : [LONG])],
    globalSetup: ["test/support/build.ts"],
    // Loading the source anew for each file would take a fifth of the run.
    isolate: false,
    setupFiles: ["test/support/fresh-start.ts"],
    // Tests spend much of their time waiting on other processes, so every core gets one.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
