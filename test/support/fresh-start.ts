/** Test files share their worker's modules, so nothing that one has cached or stubbed may reach the next. */
import { afterAll, vi } from "vitest";
import { currentOverrides } from "../../src/policy/overrides.ts";
import { currentSettings } from "../../src/settings/store.ts";

afterAll(() => {
  currentOverrides.forget();
  currentSettings.forget();
  vi.useRealTimers().unstubAllEnvs().restoreAllMocks();
});
