import { expect, it } from "vitest";
import { networkAdmin } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { outsideSubnet, routedSubnet } from "../../../support/routing.ts";

const rackwire = useRackwire();

it("answers a misshapen action with a 4xx", async () => {
  const admin = await networkAdmin(rackwire);
  const outside = await outsideSubnet(admin);
  const { router, subnet } = await routedSubnet(admin, outside);
  const gateway = (external_fixed_ips) => [{ network_id: outside.network_id, external_fixed_ips }];
  const gateways = [
    7,
    [null],
    [{}],
    gateway([{}]),
    gateway([{ subnet_id: subnet.id }]),
    gateway([{ ip_address: "::" }]),
  ];
  const routes = [7, [null], [[]], [{ destination: "10.0.0.1/8", nexthop: "10.0.0.9" }], [{ nexthop: 1 }]];
  const requests = [
    ...["add", "update", "remove"].flatMap((verb) =>
      gateways.map((external_gateways) => [`${verb}_external_gateways`, { router: { external_gateways } }]),
    ),
    ...routes.map((each) => ["add_extraroutes", { router: { routes: each } }]),
    ...[
      "add_router_interface",
      "remove_router_interface",
      "remove_extraroutes",
      "add_external_gateways",
    ].flatMap((action) => [undefined, [], { router: 1 }, { port_id: null }].map((body) => [action, body])),
  ];
  for (const [action, body] of requests) {
    const { status } = await admin.request("PUT", `routers/${router.id}/${action}`, body);
    expect(status, `${action} ${JSON.stringify(body)}`).toBe(400);
  }
  expect((await admin.get(`routers/${router.id}`)).external_gateways).toEqual(router.external_gateways);
});
