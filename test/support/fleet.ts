/** More bridges for a site, each behind a WAN link that a test can cut. */
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { BridgeProcess } from "./bridge-process.ts";
import { launch } from "./process.ts";
import { BRIDGE_NAME, ownSite, until } from "./site.ts";

class Wan {
  url = "";
  #isCut = false;
  #sockets = new Set();
  #server = createServer();

  async start(upstream) {
    this.#server.on("connection", (near) => {
      if (this.#isCut) return void near.destroy();
      this.#sockets.add(near);
      pipeline(near, connect(new URL(upstream).port, "127.0.0.1"), near, () => this.#sockets.delete(near));
    });
    await once(this.#server.listen(0, "127.0.0.1").unref(), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  cut() {
    this.#isCut = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  mend() {
    this.#isCut = false;
  }
}

export async function removeBridge(site, bridge = site.bridge, name = BRIDGE_NAME) {
  await bridge.stop();
  await site.rackwire.ok("DELETE", `/rackwire/v1/bridges/${name}`);
}

/** A site whose bridges are these, in place of its usual one. */
export async function ownFleet(context, names, options = undefined, config = {}) {
  const site = await ownSite(context, options);
  await removeBridge(site);
  return { site, bridges: await ownBridges(context, site, names, config) };
}

/** Bridges that last as long as the test. Machines get the last one's DHCP offer. */
export async function ownBridges(context, site, names, config = {}) {
  const bridges = [];
  for (const name of names) {
    const wan = await new Wan().start(site.wiretap.url);
    const { token } = await site.rackwire.ok("POST", "/rackwire/v1/bridges", { name });
    const netboot = { ...site.bridge.config.netboot, listen: "127.0.0.1:0" };
    const bridge = new BridgeProcess({ ...site.bridge.config, url: wan.url, token, netboot, ...config });
    context.onTestFinished(() => removeBridge(site, bridge, name));
    await bridge.start();
    const [, bootUrl] = await bridge.process.waitFor(/"netboot":"([^"]+)"/);
    site.rack.setBootUrl(bootUrl);
    const isConnected = async () => (await site.rackwire.ok("GET", `/rackwire/v1/bridges/${name}`)).connected;
    const cut = async () => {
      wan.cut();
      await until(async () => !(await isConnected()));
    };
    const mend = async () => {
      wan.mend();
      await until(isConnected);
    };
    bridges.push(Object.assign(bridge, { name, bootUrl, cut, mend }));
  }
  return bridges;
}

/** Starts `rackwire-bridge` with the config of a bridge that has been started. */
export const onSite = (bridge, ...args) =>
  launch("rackwire-bridge", ["--config", join(dirname(bridge.state), "bridge.toml"), ...args], {
    env: { USER: "operator" },
  });

export async function eventsOf(site, { name }, type) {
  const { history } = await site.rackwire.ok("GET", `/v1/nodes/${name}/history?detail=true`);
  return history.filter(({ event_type }) => event_type === type).map(({ event }) => event);
}
