/** One server's copy of the topology. Objects are known by labels, since each server makes up its own ids. */
import { LabError } from "../../lab/lab-error.ts";
import { at, type Server, succeeded } from "../differential/server.ts";

type Fields = Record<string, unknown>;

const memberOf = (path: string) =>
  path.replace(/.*\//, "").replaceAll("-", "_").replace(/ies$/, "y").replace(/s$/, "");

export class Builder {
  readonly #server;
  readonly #made = new Map<string, { path: string; id: string }>();

  constructor(server: Server) {
    this.#server = server;
  }

  /** In a path or a body, `@label` stands for that object's id. */
  async send(method: string, path: string, body?: unknown): Promise<unknown> {
    const fill = (text: string) => text.replace(/@([\w-]+)/g, (_, label) => this.#find(label).id);
    const request = { method, path: `/v2.0/${fill(path)}`, version: "admin" };
    const answer = await this.#server.send({ ...request, body: body && fill(JSON.stringify(body)) });
    if (succeeded(answer)) return answer.body;
    throw new LabError(`${method} ${this.#server.url} ${path} gave ${JSON.stringify(answer.body)}`);
  }

  async create(label: string, path: string, fields: Fields): Promise<void> {
    const member = memberOf(path);
    const body = await this.send("POST", path, { [member]: fields });
    this.#made.set(label, { path, id: String(at(body, `${member}.id`)) });
  }

  async update(label: string, fields: Fields): Promise<void> {
    const { path, id } = this.#find(label);
    await this.send("PUT", `${path}/${id}`, { [memberOf(path)]: fields });
  }

  async remove(...labels: string[]): Promise<void> {
    for (const label of labels) await this.send("DELETE", `${this.#find(label).path}/@${label}`);
  }

  idOf(label: string): string {
    return this.#find(label).id;
  }

  /** A label for every id and address that the server has made up. */
  async labels(): Promise<Map<string, string>> {
    const labels = new Map([...this.#made].map(([label, { id }]) => [id, label]));
    const label = (value: unknown) => labels.get(String(value)) ?? String(value ?? "");
    const name = (id: unknown, ...parts: unknown[]) => {
      if (!labels.has(String(id))) labels.set(String(id), parts.map(label).filter(Boolean).join("."));
    };
    const list = async (path: string): Promise<Fields[]> =>
      Object(at(await this.send("GET", path), path.replaceAll("-", "_")));

    for (const group of await list("security-groups")) name(group.id, group.name);
    for (const segment of await list("segments")) name(segment.id, segment.network_id, "segment");
    for (const rule of await list("security-group-rules"))
      name(rule.id, rule.security_group_id, rule.direction, rule.ethertype);
    for (const port of await list("ports")) {
      const device = String(port.device_id).replace("ovnmeta-", "");
      const place =
        port.device_owner === "network:router_interface"
          ? at(port, "fixed_ips.0.subnet_id")
          : port.network_id;
      name(port.id, place, port.device_owner, device);
      if (String(port.mac_address).startsWith("fa:16:3e:")) name(port.mac_address, port.id, "mac");
      for (const { ip_address, subnet_id } of Object(port.fixed_ips)) {
        if (port.device_owner === "network:distributed") name(ip_address, subnet_id, "metadata");
      }
    }
    return labels;
  }

  #find(label: string) {
    const made = this.#made.get(label);
    if (!made) throw new LabError(`The topology has nothing called ${label}.`);
    return made;
  }
}
