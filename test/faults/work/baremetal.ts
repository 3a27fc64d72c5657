/** Clients of the bare metal API, who race for a few machines. */
import { setTimeout as sleep } from "node:timers/promises";
import { machineProblems } from "../checks/machines.ts";
import { Violation } from "../tally.ts";
import { isAtRest, NOTICE_BOARD } from "./kinds.ts";
import { create, remove } from "./network.ts";

/** Nodes with no machine behind them, which change hands quickly. */
const SPARES = ["spare-1", "spare-2"];
const WHEN_FULL_MS = 1000;

async function enrol(client, name = client.newName()) {
  const request = ["POST", "/v1/nodes", { name, driver: "fake-hardware" }];
  return (
    await client.write({
      operation: "enrol node",
      kind: "node",
      name,
      request,
      fields: { description: null },
    })
  )[0];
}

async function makeAvailable({ api, until }, fields, mac = undefined) {
  const { uuid } = await api.read("/v1/nodes", "POST", fields);
  if (mac) await api.read("/v1/ports", "POST", { node_uuid: uuid, address: mac, physical_network: "public" });
  for (const [what, target] of [
    ["provision", "manage"],
    ["power", "power off"],
    ["provision", "provide"],
  ]) {
    await api.read(`/v1/nodes/${uuid}/states/${what}`, "PUT", { target });
    await until(`${fields.name} is at rest`, async () => isAtRest(await api.read(`/v1/nodes/${uuid}`)));
  }
}

export async function setUpMachines(client) {
  const { run } = client;
  // A node whose command was lost looks again within the time of a takeover.
  const settings = { cleaning_network: run.shared.wire.id, bridge_takeover_seconds: 3 };
  await run.api.read("/rackwire/v1/settings", "PATCH", settings);
  await enrol(client, NOTICE_BOARD);
  await Promise.all([
    ...SPARES.map((name) => makeAvailable(run, { name, driver: "fake-hardware", resource_class: "spare" })),
    ...run.installation.rack.machines.map(({ name, mac, driverInfo: driver_info }) =>
      makeAvailable(
        run,
        { name, driver: "redfish", driver_info, resource_class: "metal", network_interface: "flat" },
        mac,
      ),
    ),
  ]);
  await deploy(client, await allocate(client, "metal"));
}

const onTenancy = async (client, { name }, operation, request, fields) =>
  (await client.write({ operation, kind: "tenancy", name, request, fields }))[0];

function allocate(client, resource_class) {
  const name = client.newName();
  return onTenancy(client, { name }, "allocate node", ["POST", "/v1/allocations", { name, resource_class }], {
    resource_class,
  });
}

const release = (client, tenancy) =>
  onTenancy(client, tenancy, "release allocation", ["DELETE", `/v1/allocations/${tenancy.id}`], null);

const machineOf = ({ run }, { node }) => run.installation.rack.machines.find(({ name }) => name === node);

function compareWithMachine(client, tenancy) {
  const [problem] = machineProblems({ ...tenancy, instance_uuid: tenancy.id }, machineOf(client, tenancy));
  if (problem) throw new Violation("machines", problem);
}

/** Gives the port that it has attached. */
async function deploy(client, tenancy) {
  const path = `/v1/nodes/${tenancy.node}`;
  const { url, sha256 } = client.run.installation.rack.images.disk;
  compareWithMachine(client, tenancy);
  const port = await create(client, "port", { network_id: client.run.shared.wire.id });
  await onTenancy(client, tenancy, "attach VIF", ["POST", `${path}/vifs`, { id: port.id }], {
    vifs: [{ id: port.id }],
  });
  const image = [{ op: "add", path: "/instance_info", value: { image_source: url, image_checksum: sha256 } }];
  await onTenancy(client, tenancy, "set image", ["PATCH", path, image], { image: url });
  const request = [
    "PUT",
    `${path}/states/provision`,
    { target: "active", configdrive: { user_data: tenancy.id } },
  ];
  const deployed = await onTenancy(client, tenancy, "deploy", request, {
    provision_state: "active",
    power_state: "power on",
  });
  client.run.deployments.push(tenancy.node);
  compareWithMachine(client, deployed);
  return port;
}

export async function useMachine(client) {
  const tenancy = await allocate(client, "metal");
  if (!tenancy.node) return release(client, tenancy).then(() => sleep(WHEN_FULL_MS));
  const states = `/v1/nodes/${tenancy.node}/states`;
  const port = await deploy(client, tenancy);
  for (const target of ["power off", "power on"].slice(0, client.random.between(1, 2))) {
    const request = ["PUT", `${states}/power`, { target }];
    compareWithMachine(
      client,
      await onTenancy(client, tenancy, "set power", request, { power_state: target }),
    );
  }
  await onTenancy(client, tenancy, "undeploy", ["PUT", `${states}/provision`, { target: "deleted" }], null);
  await remove(client, "port", port);
}

export async function useSpare(client) {
  await release(client, await allocate(client, "spare"));
}

export async function keepCatalogue(client) {
  const node = await enrol(client);
  const path = `/v1/nodes/${node.id}`;
  const nic = {
    name: client.newName(),
    node_uuid: node.id,
    address: `02${client.random.hex(10).replace(/../g, ":$&")}`,
  };
  const [{ id }] = await client.write({
    operation: "add NIC",
    kind: "nic",
    name: nic.name,
    request: ["POST", "/v1/ports", nic],
    fields: nic,
  });
  const onNode = (operation, request, fields) =>
    client.write({ operation, kind: "node", name: node.name, request, fields });
  await onNode("patch node", ["PATCH", path, [{ op: "add", path: "/description", value: id }]], {
    description: id,
  });
  await client.write({
    operation: "delete NIC",
    kind: "nic",
    name: nic.name,
    request: ["DELETE", `/v1/ports/${id}`],
    fields: null,
  });
  await onNode("delete node", ["DELETE", path], null);
}

export async function keepNote(client) {
  const name = client.newName();
  const patch = (op, fields) => {
    const request = ["PATCH", `/v1/nodes/${NOTICE_BOARD}`, [{ op, path: `/extra/${name}`, ...fields }]];
    return client.write({ operation: "patch shared node", kind: "note", name, request, fields });
  };
  await patch("add", { value: 1 });
  await patch("replace", { value: 2 });
  await patch("remove", null);
}
