/** Stands in for a bridge that manages an OVN: it claims and reports what a test says, and answers commands. */
import { once } from "node:events";
import { afterAll, beforeAll } from "vitest";
import { WebSocket } from "ws";
import { OVN_FEATURE, OvnPath } from "../../src/bridges/protocol/ovn.ts";
import { PROTOCOL_VERSION } from "../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";

export const ONLY_ADDS = { inserts: 3, updates: 0, deletes: 0 };

/** A live gateway chassis on the physical network `public`, unless told otherwise. */
export const chassis = (
  name,
  { options = "enable-chassis-as-gw", maps = "public:br-ex", config = {}, ...rest } = {},
) => ({
  name,
  hostname: `${name}.example`,
  alive: true,
  heardAt: 1000,
  config: { "ovn-cms-options": options, "ovn-bridge-mappings": maps, ...config },
  externalIds: {},
  agentsAlive: {},
  ...rest,
});

export class OvnWitness {
  status = {
    state: "writing",
    problem: null,
    database: "first",
    schemaVersion: "7.0.0",
    sequence: 0,
    pendingRows: 0,
    warnings: [],
    repairs: 0,
    lastRepairs: [],
    heardAt: {},
  };
  plan = { ...ONLY_ADDS, differences: [] };
  /** The chassis that it was told to remove. */
  forgotten = [];
  #rackwire;
  #auth;
  #socket;

  constructor(rackwire) {
    this.#rackwire = rackwire;
  }

  async connect(name, features = [OVN_FEATURE]) {
    const { token } = await this.#rackwire.ok("POST", "/rackwire/v1/bridges", { name });
    this.#auth = { Authorization: `Bearer ${token}` };
    this.#socket = new WebSocket(this.#rackwire.url + UplinkPath.tunnel, { headers: this.#auth });
    await once(this.#socket, "open");
    const hello = {
      type: "hello",
      protocol: PROTOCOL_VERSION,
      software: "test",
      hardwareTypes: [],
      features,
    };
    this.#socket.send(JSON.stringify(hello));
    await once(this.#socket, "message");
    this.#socket.on("message", (data) => this.#answer(JSON.parse(data)));
    return this;
  }

  close() {
    this.#socket.close();
  }

  post(path, body) {
    return this.#rackwire.request("POST", path, body, { auth: this.#auth });
  }

  /** Gives the refusal, or null. */
  async claim(mark = null, plan = ONLY_ADDS) {
    const body = { database: this.status.database, mark, plan };
    return (await this.#rackwire.ok("POST", OvnPath.claim, body, { auth: this.#auth })).refusal;
  }

  observe(seen) {
    const body = { database: this.status.database, ...seen };
    return this.#rackwire.ok("POST", OvnPath.observations, body, { auth: this.#auth });
  }

  #answer({ type, id, name, args }) {
    if (type !== "command") return;
    if (name === "ovn.forget-chassis") this.forgotten.push(args.name);
    const value = { "ovn.status": this.status, "ovn.plan": this.plan }[name] ?? {};
    this.#socket.send(JSON.stringify({ type: "result", id, outcome: { status: "done", value } }));
  }
}

/** One whose OVN is attached, for the tests of a file. */
export function useAttachedOvn(rackwire) {
  const witness = new OvnWitness(rackwire);
  beforeAll(async () => (await witness.connect("witness")).claim());
  afterAll(() => witness.close());
  return witness;
}
