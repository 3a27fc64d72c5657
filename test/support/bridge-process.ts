/** The real `rackwire-bridge`, with a config file and a state folder of its own. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { launch } from "./process.ts";

export class BridgeProcess {
  #folder = mkdtempSync(join(tmpdir(), "bridge-"));
  state = join(this.#folder, "state");
  /** The keys of its TOML file, which is written at each start. */
  config;
  process;
  /** If not the test run's own. */
  buildDirectory;

  constructor(config) {
    this.config = config;
  }

  /** Resolves once it is connected. */
  async start() {
    const file = join(this.#folder, "bridge.toml");
    writeFileSync(file, stringify({ ...this.config, state_dir: this.state }));
    this.process = launch("rackwire-bridge", ["--config", file], { buildDirectory: this.buildDirectory });
    await this.process.waitFor(/Connected to the control plane/);
    return this;
  }

  async kill(signal = "SIGKILL") {
    await this.process?.kill(signal);
  }

  async stop() {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
