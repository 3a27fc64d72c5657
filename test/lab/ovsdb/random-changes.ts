/** Random use of the network API, over every kind of resource that has rows in OVN. Many requests are refused. */
import type { Random } from "../../conformance/random.ts";

const NOTHING = "00000000-0000-4000-8000-000000000000";

export class RandomChanges {
  #made = {};
  #serial = 0;

  constructor(
    private readonly api,
    private readonly random: Random,
    private readonly outside: string,
  ) {}

  /** One of each in an order that mostly works, so that there is something to change. */
  async populate() {
    for (const name of Object.keys(this.#creations))
      for (const _ of [1, 2, 3]) await this.#try(name, this.#creations);
  }

  async step() {
    const actions = this.random.pick([this.#creations, this.#updates, this.#updates, this.#deletions]);
    await this.#try(this.random.pick(Object.keys(actions)), actions);
  }

  async #try(name, actions) {
    this.#serial++;
    const [method, path, body, keepAs] = actions[name]();
    const answer = await this.api.request(method, path, body);
    if (answer.status >= 500) throw new Error(`${method} ${path}: ${answer.text}`);
    if (answer.status >= 300) return;

    if (method === "POST") {
      const [made] = Object.values(answer.body);
      this.#made[keepAs] = [...(this.#made[keepAs] ?? []), { ...made, path: `${path}/${made.id}` }];
    }
    if (method === "DELETE")
      for (const kind in this.#made) this.#made[kind] = this.#made[kind].filter((each) => each.path !== path);
  }

  #any = (kind) =>
    this.random.pick(
      this.#made[kind]?.length ? this.#made[kind] : [{ id: NOTHING, path: `ports/${NOTHING}` }],
    );
  #id = (kind) => this.#any(kind).id;
  #maybe = (value, otherwise = undefined) => this.random.pick([value, otherwise]);
  #flag = () => this.random.pick([true, true, false]);
  #post = (path, kind, fields, keepAs = kind) => ["POST", path, { [kind]: fields }, keepAs];
  #put = (kind, fields) => ["PUT", this.#any(kind).path, { [kind]: fields }];
  #act = (kind, action, body) => ["PUT", `${this.#any(kind).path}/${action}`, body];
  #gateway = () => ({ network_id: this.outside, enable_snat: this.#flag() });
  #subports = () => ({
    sub_ports: [{ port_id: this.#id("port"), segmentation_type: "vlan", segmentation_id: this.#serial }],
  });
  #portFields = () => ({
    security_groups: this.#maybe([this.#id("security_group")]),
    device_id: "guest",
    dns_name: this.#maybe(`host${this.#serial % 5}`),
    qos_policy_id: this.#maybe(this.#id("policy")),
    extra_dhcp_opts: this.#maybe([{ opt_name: "tftp-server", opt_value: `192.0.2.${this.#serial % 200}` }]),
    allowed_address_pairs: this.#maybe([{ ip_address: `192.0.2.${this.#serial % 3}` }], []),
  });

  #creations = {
    network: () => this.#post("networks", "network", { dns_domain: this.#maybe("example.org.") }),
    segment: () =>
      this.#post("segments", "segment", {
        ...{ network_id: this.#id("network"), network_type: "vlan" },
        ...{ physical_network: "public", segmentation_id: this.#serial },
      }),
    subnet: () =>
      this.#post("subnets", "subnet", {
        ...{ network_id: this.#id("network"), ip_version: 4 },
        cidr: `10.${this.#serial >> 8}.${this.#serial & 255}.0/24`,
      }),
    subnet6: () => {
      const mode = this.random.pick(["slaac", "dhcpv6-stateful", "dhcpv6-stateless"]);
      const fields = {
        network_id: this.#id("network"),
        ip_version: 6,
        cidr: `2001:db8:${this.#serial}::/64`,
      };
      return this.#post(
        "subnets",
        "subnet",
        { ...fields, ipv6_ra_mode: mode, ipv6_address_mode: mode },
        "subnet6",
      );
    },
    addressGroup: () => this.#post("address-groups", "address_group", { addresses: ["192.0.2.0/24"] }),
    securityGroup: () => this.#post("security-groups", "security_group", { name: `g${this.#serial}` }),
    rule: () =>
      this.#post("security-group-rules", "security_group_rule", {
        ...{ security_group_id: this.#id("security_group"), direction: this.#maybe("ingress", "egress") },
        ...{ protocol: "tcp", port_range_min: this.#serial, port_range_max: this.#serial },
        ...this.#maybe(
          { remote_group_id: this.#id("security_group") },
          { remote_address_group_id: this.#id("address_group") },
        ),
      }),
    log: () =>
      this.#post("log/logs", "log", {
        ...{ resource_type: "security_group", resource_id: this.#maybe(this.#id("security_group")) },
        event: this.random.pick(["ALL", "ACCEPT", "DROP"]),
      }),
    policy: () => this.#post("qos/policies", "policy", {}),
    limit: () =>
      this.#post(`${this.#any("policy").path}/bandwidth_limit_rules`, "bandwidth_limit_rule", {
        max_kbps: 1000,
      }),
    marking: () =>
      this.#post(`${this.#any("policy").path}/dscp_marking_rules`, "dscp_marking_rule", { dscp_mark: 8 }),
    router: () =>
      this.#post("routers", "router", {
        external_gateway_info: this.#gateway(),
        enable_default_route_bfd: this.#flag(),
      }),
    interface: () => this.#act("router", "add_router_interface", { subnet_id: this.#id("subnet") }),
    interface6: () => this.#act("router", "add_router_interface", { subnet_id: this.#id("subnet6") }),
    port: () =>
      this.#post("ports", "port", { network_id: this.#any("subnet").network_id, ...this.#portFields() }),
    externalPort: () =>
      this.#post("ports", "port", {
        network_id: this.#any("subnet").network_id,
        "binding:vnic_type": "baremetal",
      }),
    trunk: () => this.#post("trunks", "trunk", { port_id: this.#id("port") }),
    subport: () => this.#act("trunk", "add_subports", this.#subports()),
    floatingIp: () => this.#post("floatingips", "floatingip", { floating_network_id: this.outside }),
    forwarding: () => {
      const { id, fixed_ips = [] } = this.#any("port");
      return this.#post(`${this.#any("floatingip").path}/port_forwardings`, "port_forwarding", {
        ...{ internal_port_id: id, internal_ip_address: fixed_ips[0]?.ip_address },
        ...{ protocol: this.#maybe("tcp", "udp"), internal_port: this.#serial, external_port: this.#serial },
      });
    },
    association: () => this.#put("floatingip", { port_id: this.#id("port") }),
  };

  #updates = {
    changeNetwork: () =>
      this.#put("network", {
        ...{ name: `n${this.#serial}`, mtu: this.#maybe(1300, 1400) },
        qos_policy_id: this.#maybe(this.#id("policy"), null),
      }),
    changeSubnet: () =>
      this.#put("subnet", { enable_dhcp: this.#flag(), dns_nameservers: this.#maybe(["192.0.2.53"], []) }),
    changePort: () => this.#put("port", { ...this.#portFields(), admin_state_up: this.#flag() }),
    bindPort: () =>
      this.#put("port", { "binding:host_id": this.#maybe("hv1", ""), device_owner: "compute:nova" }),
    movePort: () => this.#put("port", { fixed_ips: [{ subnet_id: this.#id("subnet") }] }),
    unguardPort: () =>
      this.#put("port", {
        port_security_enabled: !this.#flag(),
        security_groups: [],
        allowed_address_pairs: [],
      }),
    changeGroup: () => this.#put("security_group", { stateful: this.#flag() }),
    addAddresses: () =>
      this.#act("address_group", "add_addresses", { addresses: [`2001:db8::${this.#serial}`] }),
    changeLog: () => this.#put("log", { enabled: this.#flag() }),
    changeLimit: () => this.#put("bandwidth_limit_rule", { max_kbps: 1000 + this.#serial }),
    changeRouter: () =>
      this.#put("router", {
        admin_state_up: this.#flag(),
        external_gateway_info: this.#maybe(this.#gateway(), {}),
      }),
    changeRoutes: () =>
      this.#put("router", {
        routes: this.#maybe(
          [{ destination: "192.0.2.0/24", nexthop: this.#any("subnet").cidr?.replace("0/24", "200") }],
          [],
        ),
      }),
    changeFloatingIp: () =>
      this.#put("floatingip", this.#maybe({ port_id: null }, { qos_policy_id: this.#id("policy") })),
    removeInterface: () =>
      this.#act("router", "remove_router_interface", {
        subnet_id: this.#id(this.#maybe("subnet", "subnet6")),
      }),
    removeSubport: () => this.#act("trunk", "remove_subports", this.#subports()),
  };

  #deletions = { deletion: () => ["DELETE", this.#any(this.random.pick(Object.keys(this.#made))).path] };
}
