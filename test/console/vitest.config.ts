import { defineConfig } from "vitest/config";

const LONG = "test/console/**/*.long.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [
      { long: LONG, screenshots: "test/console/screenshots/tour.ts" }[mode] ?? "test/console/**/*.test.ts",
    ],
    exclude: mode === "long" ? [] : [LONG],
    globalSetup: ["test/console/support/build.ts"],
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
}));
