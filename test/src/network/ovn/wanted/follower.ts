/** Follows the wanted rows as a bridge does, with no OVN. */
import { once } from "node:events";
import * as v from "valibot";
import { WebSocket } from "ws";
import { OVN_FEATURE, OvnPath, wantedPage } from "../../../../../src/bridges/protocol/ovn.ts";
import { PROTOCOL_VERSION } from "../../../../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../../../../src/bridges/protocol/uplink.ts";

/** The credentials of a new bridge that has said hello with these features. */
export async function bridgeWith(rackwire, name, features = [OVN_FEATURE]) {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name });
  const headers = { Authorization: `Bearer ${token}` };
  const socket = new WebSocket(rackwire.url + UplinkPath.tunnel, { headers });
  await once(socket, "open");
  const hello = { type: "hello", protocol: PROTOCOL_VERSION, software: "test", hardwareTypes: [], features };
  socket.send(JSON.stringify(hello));
  await once(socket, "message");
  socket.close();
  return headers;
}

/** Attaches an OVN, and gives a function that reports on it. */
export async function attachOvn(rackwire, auth) {
  const post = (path, body) => rackwire.ok("POST", path, { database: "test", ...body }, { auth });
  await post(OvnPath.claim, { mark: null, plan: { inserts: 0, updates: 0, deletes: 0 } });
  return (observed) => post(OvnPath.observations, observed);
}

export const chassis = (name, options = "enable-chassis-as-gw") => ({
  name,
  hostname: name,
  alive: true,
  heardAt: 1000,
  config: { "ovn-cms-options": options, "ovn-bridge-mappings": "public:br-ex" },
  externalIds: {},
  agentsAlive: {},
});

export class Follower {
  units = new Map();
  cursor = null;

  constructor(
    private readonly rackwire,
    private readonly auth,
  ) {}

  async next() {
    const body = await this.rackwire.ok("POST", OvnPath.wanted, { cursor: this.cursor }, { auth: this.auth });
    const page = v.parse(wantedPage, body);
    if (page.restart) this.units.clear();
    for (const unit of page.units) {
      if (unit.rows.length > 0 || unit.shares?.length) this.units.set(unit.id, unit);
      else this.units.delete(unit.id);
    }
    this.cursor = page.cursor;
    return page;
  }

  /** Gives the pages that it took. */
  async catchUp() {
    const pages = [await this.next()];
    while (pages.at(-1).more) pages.push(await this.next());
    return pages;
  }

  /** The ids of the units that were sent because of the change. */
  async sentFor(change) {
    await this.catchUp();
    await change();
    return (await this.catchUp()).flatMap((page) => page.units.map((unit) => unit.id)).sort();
  }

  /** The columns of one unit's rows in a table, as they are now. */
  async rows(unit, table) {
    await this.catchUp();
    return (this.units.get(unit)?.rows ?? []).filter((row) => row.table === table).map((row) => row.columns);
  }
}
