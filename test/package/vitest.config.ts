import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/package/*.test.ts"],
    // It shows why a test was skipped.
    reporters: ["verbose"],
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
