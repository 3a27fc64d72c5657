import { expect, it } from "vitest";
import { useRackwire } from "../../support/rackwire.ts";
import { importFromMock, listsWith } from "./neutron-mock.ts";

const rackwire = useRackwire();

it("30,000 ports on one network are imported within the Worker's limits", { timeout: 900_000 }, async () => {
  const lists = listsWith(30_000);
  const { stdout } = await importFromMock(rackwire, lists, "--json");
  expect(JSON.parse(stdout).counts.port).toMatchObject({ created: 30_000, skipped: 0 });
  const port = { network_id: lists.networks[0].id, project_id: "other" };
  expect((await rackwire.ok("POST", "/v2.0/ports", { port })).port.fixed_ips).toMatchObject([
    { ip_address: "10.0.118.48" },
  ]);
});
