/** A control plane whose wanted rows a test sets by hand, and units of the commonest kinds. */
import { CommandFailure } from "../../../agent-bridge/handler.ts";
import { OvnPath } from "../../../src/bridges/protocol/ovn.ts";

export class ScriptedRecord {
  log = [];
  claims = [];
  observations = [];
  refusal = null;
  isAway = false;
  /** Raising it makes every cursor too old. */
  epoch = 0;
  followers = [];

  set(...units) {
    this.log = this.log.concat(units);
    for (const follower of this.followers) follower.refresh();
  }

  remove(...ids) {
    this.set(...ids.map((id) => ({ id, rows: [] })));
  }

  async exchange(path, sent) {
    if (this.isAway) throw new CommandFailure("unreachable", "The control plane is away.");
    if (path === OvnPath.claim) return this.claims.push(sent) && { refusal: this.refusal };
    if (path === OvnPath.observations) return this.observations.push(sent) && {};
    const [epoch, from] = sent.cursor?.split(":").map(Number) ?? [];
    const restart = epoch !== this.epoch;
    const cursor = `${this.epoch}:${this.log.length}`;
    const units = this.log.slice(restart ? 0 : from);
    return { restart, units, cursor, mark: cursor, more: false, sequence: this.log.length };
  }
}

const ON_NETWORK = { "neutron:network_name": "n" };

export const network = (name, columns = {}) => ({
  id: name,
  rows: [{ table: "Logical_Switch", columns: { name, external_ids: ON_NETWORK, ...columns } }],
});

export const port = (name, on, { columns = {}, references = {}, ...more } = {}) => ({
  id: name,
  rows: [
    {
      table: "Logical_Switch_Port",
      columns: { name, external_ids: ON_NETWORK, ...columns },
      references,
      parent: { table: "Logical_Switch", key: on, column: "ports" },
    },
  ],
  ...more,
});

export const memberOf = (group, name) => ({
  table: "Port_Group",
  key: group,
  column: "ports",
  references: [{ table: "Logical_Switch_Port", key: name }],
});

export const group = (name, ...matches) => ({
  id: name,
  rows: [
    { table: "Port_Group", columns: { name, external_ids: { "neutron:security_group_id": name } } },
    ...matches.map((match) => ({
      table: "ACL",
      columns: {
        ...{ direction: "to-lport", priority: 1002, match, action: "allow" },
        external_ids: { "neutron:security_group_rule_id": match },
      },
      parent: { table: "Port_Group", key: name, column: "acls" },
    })),
  ],
});

export const subnet = (id) => ({
  id,
  rows: [
    {
      table: "DHCP_Options",
      columns: { cidr: "10.0.0.0/24", external_ids: { subnet_id: id, "neutron:network_id": "n" } },
    },
  ],
});

/** A port's names in its network's DNS row. */
export const dnsShare = (on, entries) => ({ table: "DNS", key: `neutron-${on}`, column: "records", entries });

export const dns = (on) => ({
  id: `dns-${on}`,
  rows: [{ table: "DNS", columns: { external_ids: { ls_name: `neutron-${on}` } } }],
});
