/** Runs a tempest plugin's API tests against Rackwire, which is their identity service too. */
import { dirname } from "node:path";
import * as v from "valibot";
import type { Outcome } from "./outcomes.ts";
import { ADMIN_PASSWORD, iniFile, RUN_IN_ROOT, type Sandbox, SOURCES_IN_ROOT } from "./sandbox.ts";

export const TEMPEST_PACKAGES = ["tempest", "python3-stestr"];

const PYTHON_PACKAGES = "/usr/lib/python3/dist-packages";
const API_TEST = /^\w+\.(tests\.)?api\./;
const ENVIRONMENT = {
  TEMPEST_CONFIG_DIR: RUN_IN_ROOT,
  TEMPEST_CONFIG: "tempest.conf",
  PYTHONDONTWRITEBYTECODE: "1",
};

const outcomesSchema = v.array(
  v.object({ test: v.string(), result: v.picklist(["passed", "failed", "skipped"]), reason: v.string() }),
);

export interface TempestPlugin {
  /** Its Python package. */
  name: string;
  /** The services under test, as `[service_available]` names them. */
  services: string[];
  sections: Parameters<typeof iniFile>[0];
  /** A Python package in the root that loads the tests, if they are not just the plugin's `tests/api`. */
  suite?: string;
  /** How many classes of tests run at once. By default one, since a test may expect a list to itself. */
  workers?: number;
}

function configuration(url: string, { services, sections }: TempestPlugin): string {
  const absent = ["cinder", "glance", "neutron", "nova", "swift"].map((name) => [name, false]);
  return iniFile({
    DEFAULT: { log_file: `${RUN_IN_ROOT}/tempest.log` },
    oslo_concurrency: { lock_path: RUN_IN_ROOT },
    auth: {
      admin_username: "admin",
      admin_password: ADMIN_PASSWORD,
      admin_project_name: "admin",
      admin_domain_name: "Default",
      create_isolated_networks: false,
    },
    identity: { uri_v3: `${url}/identity/v3`, v3_endpoint_type: "publicURL", region: "" },
    service_available: Object.fromEntries([...absent, ...services.map((name) => [name, true])]),
    ...sections,
  });
}

export async function runTempest(
  sandbox: Sandbox,
  url: string,
  plugin: TempestPlugin,
  only: RegExp | undefined,
): Promise<Outcome[]> {
  sandbox.write("tempest.conf", configuration(url, plugin));
  const stestr = [
    "stestr",
    "--top-dir",
    plugin.suite ? dirname(plugin.suite) : PYTHON_PACKAGES,
    "--test-path",
    plugin.suite ?? `${PYTHON_PACKAGES}/${plugin.name}/tests/api`,
    "--parallel-class",
  ];
  await sandbox.run("stestr", [...stestr, "init"], ENVIRONMENT);
  await sandbox.run("stestr-list", [...stestr, "list"], ENVIRONMENT);
  const tests = sandbox
    .read("stestr-list.log")
    .split("\n")
    .filter((test) => API_TEST.test(test) && (only?.test(test) ?? true))
    .sort();
  if (tests.length === 0) return [];

  console.log(`Running ${tests.length} tests of ${plugin.name} (log: ${sandbox.path("stestr.log")})`);
  const list = sandbox.write("tests.txt", tests.join("\n"));
  const workers = plugin.workers ? ["--concurrency", String(plugin.workers)] : ["--serial"];
  // The status only says that a test failed.
  await sandbox.succeeds("stestr", [...stestr, "run", ...workers, "--load-list", list], ENVIRONMENT);
  await sandbox.run("stestr", [
    "python3",
    `${SOURCES_IN_ROOT}/tempest-outcomes.py`,
    ".stestr/0",
    "outcomes.json",
  ]);
  const seen = v.parse(outcomesSchema, JSON.parse(sandbox.read("outcomes.json")));

  const ofTests = tests.map((id): Outcome => {
    const test = id.replace(/\[.*/, "");
    // A class that skips or fails as a whole is reported once.
    const names = [id, `setUpClass (${test.replace(/\.\w+$/, "")})`];
    const outcome = seen.find((each) => names.includes(each.test));
    return { result: "failed", reason: "It never ran.", ...outcome, test };
  });
  return [...ofTests, ...seen.filter(({ test }) => test.startsWith("tearDownClass"))];
}
