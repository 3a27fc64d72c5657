/** Empties a server between scenarios. */
import { LabError } from "../../lab/lab-error.ts";
import { at, type Server, succeeded } from "../differential/server.ts";
import { ROOT } from "./vocabulary.ts";

type Item = Record<string, unknown>;

const isOwnPort = ({ device_owner }: Item) => !/^network:(distributed|dhcp)$/.test(String(device_owner));

/** In an order in which they can go, each with the test of what a new server lacks. */
const COLLECTIONS: [path: string, isAdded?: (item: Item) => boolean][] = [
  ["default-security-group-rules", (rule) => !String(rule.description).startsWith("Legacy default SG rule")],
  ["log/logs"],
  ["trunks"],
  ["floatingips"],
  ["routers"],
  ["ports", isOwnPort],
  ["networks"],
  ["subnetpools"],
  ["address-scopes"],
  ["security-groups"],
  ["security-groups-default-statefulness"],
  ["address-groups"],
  ["qos/policies"],
  ["network-segment-ranges", (range) => !range.default],
  ["flavors"],
  ["service_profiles"],
  ["quotas"],
];
const FIELDS = ["id", "project_id", "device_owner", "description", "default"].map((name) => `fields=${name}`);

export async function clear(server: Server): Promise<void> {
  const send = async (method: string, path: string, body?: unknown) => {
    const answer = await server.send({ method, path: `${ROOT}/${path}`, version: "admin", body });
    if (succeeded(answer)) return answer.body;
    throw new LabError(`${method} ${server.url}${ROOT}/${path} gave ${JSON.stringify(answer.body)}`);
  };
  const list = async (path: string, filter = ""): Promise<Item[]> =>
    Object.values(Object(await send("GET", `${path}?${FIELDS.join("&")}${filter}`))).flatMap(Object);

  async function disconnect(router: unknown): Promise<void> {
    const ports = await list("ports", `&device_id=${router}&device_owner=network:router_interface`);
    if (ports.length > 0) await send("PUT", `routers/${router}`, { router: { routes: [] } });
    for (const { id } of ports)
      await send("PUT", `routers/${router}/remove_router_interface`, { port_id: id });
  }

  for (const [path, isAdded = () => true] of COLLECTIONS) {
    for (const item of (await list(path)).filter(isAdded)) {
      if (path === "floatingips") {
        const forwardings = `${path}/${item.id}/port_forwardings`;
        for (const { id } of await list(forwardings)) await send("DELETE", `${forwardings}/${id}`);
      }
      if (path === "trunks") await send("PUT", `trunks/${item.id}`, { trunk: { admin_state_up: true } });
      if (path === "routers") await disconnect(item.id);
      if (path === "ports" && String(at(item, "device_owner")).startsWith("network:")) {
        await send("PUT", `ports/${item.id}`, { port: { device_owner: "" } });
      }
      await send("DELETE", `${path}/${item.id ?? item.project_id}`);
    }
  }
}
