import { expect, it } from "vitest";
import { amend } from "../../../../src/network/conventions/amending.ts";
import { transact } from "../../../../src/network/conventions/batch.ts";
import { ownSession } from "../../../../src/network/dispatch.ts";
import { portCollection } from "../../../../src/network/ports/rules.ts";
import { atEveryPoint, useNetworkInProcess } from "../../../support/network-in-process.ts";

const database = useNetworkInProcess();
const { call } = database;
const project_id = "admin";
const MEMBER = {
  userId: "member",
  projectId: "tenant",
  credentials: { user_id: "member", project_id: "tenant", roles: ["member", "reader"] },
};

const portsOn = ({ id }) => database.rows(`select * from network_ports where network_id = '${id}'`);

it("two changes that find a network's metadata port gone make only one", () =>
  atEveryPoint(async (stepIn) => {
    const network = await call("POST", "/networks", { network: { project_id } });
    const subnet = await call("POST", "/subnets", {
      subnet: { project_id, network_id: network.id, ip_version: 4, cidr: "10.0.0.0/24" },
    });
    const other = await call("POST", "/subnets", {
      subnet: { project_id, network_id: network.id, ip_version: 4, cidr: "10.0.1.0/24" },
    });
    await call("DELETE", "/ports/:id", undefined, { id: (await portsOn(network))[0].uuid });
    const save = ({ id }, beforeQuery = undefined) =>
      call("PUT", "/subnets/:id", { subnet: { enable_dhcp: true } }, { id, beforeQuery });
    await save(
      subnet,
      stepIn(() => save(other)),
    );
    expect(await portsOn(network)).toHaveLength(1);
  }));

it("a project gets no port on an external network that has just been unshared", () =>
  atEveryPoint(async (stepIn) => {
    const network = await call("POST", "/networks", {
      network: { project_id, shared: true, "router:external": true },
    });
    let isUnshared = false;
    const unshare = () =>
      call("PUT", "/networks/:id", { network: { shared: false } }, network).then(
        () => {
          isUnshared = true;
        },
        (error) => expect(error.type).toBe("InvalidSharedSetting"),
      );
    const options = { caller: MEMBER, beforeQuery: stepIn(unshare) };
    const outcome = await call("POST", "/ports", { port: { network_id: network.id } }, options).catch(
      (error) => error,
    );
    expect(outcome.status).toBe(isUnshared ? 403 : "DOWN");
  }));

it("a port that is deleted while its status is being recorded is passed over", async () => {
  const network = await call("POST", "/networks", { network: { project_id } });
  const { id } = await call("POST", "/ports", { port: { project_id, network_id: network.id } });
  const plans = [];
  await transact(await ownSession(database.context()), async (batch) => {
    const found = (await portsOn(network)).filter(({ uuid }) => uuid === id);
    plans.push(found.length);
    if (found.length > 0) await call("DELETE", "/ports/:id", undefined, { id });
    amend(batch, portCollection, found, ["status"]);
  });
  expect(plans).toEqual([1, 0]);
});
