// RELEASE_BUILD=<a release's dist folder> RELEASE=<its commit> npx vitest run --config test/released/record.config.ts
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/released/record.ts"],
    provide: { buildDirectory: process.env.RELEASE_BUILD },
    testTimeout: 600_000,
  },
});
