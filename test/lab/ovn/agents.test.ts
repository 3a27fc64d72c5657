import { afterAll, beforeAll, expect, it } from "vitest";
import { networkAdmin } from "../../support/network.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { outsideSubnet } from "../../support/routing.ts";
import { startCentral } from "./central.ts";
import { PHYSICAL_NETWORK, startFabric } from "./chassis.ts";
import { until } from "./processes.ts";

let central, fabric, rackwire, admin;

beforeAll(async () => {
  central = await startCentral();
  fabric = await startFabric(central);
  rackwire = await new Rackwire(["--no-demo", ...central.serveOptions]).start();
  admin = await networkAdmin(rackwire);
});
afterAll(async () => {
  await Promise.all([rackwire?.stop(), fabric?.stop()]);
  await central?.stop();
});

it("gateways and bindings wait for a chassis, and move on when its agent is deleted", async () => {
  const { network_id } = await outsideSubnet(admin, {
    "provider:network_type": "flat",
    "provider:physical_network": PHYSICAL_NETWORK,
  });
  const router = await admin.create("routers", { external_gateway_info: { network_id } });
  const early = await admin.create("ports", { network_id, "binding:host_id": "hv1" });
  const agents = async () => (await admin.get("agents?alive=true")).map(({ id }) => id).join();
  const carriedBy = (host) =>
    until(`${host} carries the gateway`, async () => {
      const [port] = await admin.get(`ports?device_id=${router.id}`);
      return port.status === "ACTIVE" && port["binding:host_id"] === host;
    });

  const first = await fabric.addChassis("hv1");
  await carriedBy("hv1");
  await until(
    "the port is bound",
    async () => (await admin.get(`ports/${early.id}`))["binding:vif_type"] === "ovs",
  );
  await fabric.addChassis("hv2");
  await until(
    "hv2 stands by",
    async () => (await admin.get(`routers/${router.id}/l3-agents`))[1]?.id === "hv2",
  );

  await first.kill();
  await admin.remove("agents", "hv1");
  expect((await central.southbound.dump("Chassis")).Chassis.map(({ name }) => name)).toEqual(["hv2"]);
  await carriedBy("hv2");
  expect(await agents()).toBe("hv2");

  await admin.remove("agents", "hv2");
  await until("the running controller is an agent again", async () => (await agents()) === "hv2");
  await until(
    "hv2 has the router again",
    async () => (await admin.get("agents/hv2/l3-routers")).length === 1,
  );
  await carriedBy("hv2");
});
