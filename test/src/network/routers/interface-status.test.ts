import { expect, it } from "vitest";
import { networkAdmin } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { join, subnetOf } from "../../../support/routing.ts";

const rackwire = useRackwire();

it("shows a port as ACTIVE while it is an enabled interface of a router", async () => {
  const admin = await networkAdmin(rackwire);
  const statusOf = async (id) => (await admin.get(`ports/${id}`)).status;
  const statusAfter = async (id, port) => (await admin.ok("PUT", `ports/${id}`, { port })).status;
  const router = await admin.create("routers");
  const [first, second] = [await subnetOf(admin, "10.0.1.0/24"), await subnetOf(admin, "10.0.2.0/24")];

  const { port_id } = (await admin.request(...join(router, { subnet_id: first.id }))).body;
  expect(await statusOf(port_id)).toBe("ACTIVE");
  expect(await statusAfter(port_id, { admin_state_up: false })).toBe("DOWN");
  expect(await statusAfter(port_id, { admin_state_up: true })).toBe("ACTIVE");

  const { id } = await admin.create("ports", {
    network_id: second.network_id,
    device_owner: "network:router_interface",
  });
  expect(await statusAfter(id, { name: "not attached" })).toBe("DOWN");
  await admin.ok(...join(router, { port_id: id }));
  expect(await statusOf(id)).toBe("ACTIVE");
});
