import { expect, test } from "vitest";
import { atEveryPoint, useNetworkInProcess } from "../../../support/network-in-process.ts";

const { call } = useNetworkInProcess();

test("a request that a rival overtakes between two reads is refused only for what was true at one time", async () => {
  const outcomes = new Set();
  await atEveryPoint(async (racing) => {
    const router = await call("POST", "/routers", { router: {} });
    const { id: network_id } = await call("POST", "/networks", { network: {} });
    const { id } = await call("POST", "/subnets", {
      subnet: { network_id, cidr: "10.0.0.0/24", ip_version: 4 },
    });
    const beforeQuery = racing(() => call("DELETE", "/subnets/:id", undefined, { id }));
    const joining = call(
      "PUT",
      "/routers/:id/add_router_interface",
      { subnet_id: id },
      { id: router.id, beforeQuery },
    );
    outcomes.add(
      await joining.then(
        () => "joined",
        ({ type }) => type,
      ),
    );
  });
  expect([...outcomes]).toEqual(["SubnetNotFound", "joined"]);
});
