import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/lab/**", "test/conformance/**"],
    globalSetup: ["test/support/build.ts"],
    // Tests spend much of their time waiting on other processes, so every core gets one.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
