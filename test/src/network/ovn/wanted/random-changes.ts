/** Changes of every kind through the network API, on a few objects so that they meet. Many are refused. */
import { chassis } from "./follower.ts";

const CHASSIS = [
  chassis("a"),
  chassis("b"),
  chassis("c", ""),
  chassis("d", "enable-chassis-as-extport-host"),
];

const SETTINGS = {
  ovn_enable_distributed_floating_ip: [true, false],
  ovn_router_indirect_snat: [true, false],
  ovn_dhcp_default_lease_time: [600, null],
  ovn_log_rate_limit: [200, null],
  dns_domain: ["example.org.", "example.net."],
};

export function randomChanges(rackwire, admin, observe, random) {
  const flip = () => random.pick([true, false]);
  const made = {};
  /** An id that was made and not deleted here, though its object may have gone with another. */
  const any = (path) => random.pick(made[path] ?? [])?.id;
  const object = (path) => random.pick(made[path] ?? []) ?? {};
  const maybe = (path) => (flip() && any(path)) || null;
  const few = (fields) => Object.fromEntries(random.some(Object.entries(fields), random.between(1, 2)));
  const member = (path) => path.split("/").at(-1).replaceAll("-", "_").replace(/ies$/, "y").replace(/s$/, "");

  const kept = (path, answer, under = path) => {
    const row = answer.body?.[member(path)];
    if (row) made[path] = [...(made[path] ?? []).filter(({ id }) => id !== row.id), { ...row, under }];
    return answer;
  };
  const create = async (path, fields, under = path) =>
    kept(path, await admin.request("POST", under, { [member(path)]: fields }), under);
  const update = async (path, fields, { id, under } = object(path)) =>
    kept(path, await admin.request("PUT", `${under}/${id}`, { [member(path)]: fields }), under);
  async function remove(path, { id, under } = object(path)) {
    const answer = await admin.request("DELETE", `${under}/${id}`);
    if (answer.status !== 409) made[path] = made[path]?.filter((row) => row.id !== id);
    return answer;
  }
  const act = (path, action, body, id = any(path)) => admin.request("PUT", `${path}/${id}/${action}`, body);

  let serial = 0;
  const outside = () => random.pick(made.networks.filter((each) => each["router:external"]))?.id;
  const address = (port = object("ports")) => port.fixed_ips?.[0]?.ip_address;
  const rules = (type) => [`${type}_rules`, `qos/policies/${any("qos/policies")}/${type}_rules`];
  const portFields = (network_id) => ({
    name: `port ${++serial}`,
    admin_state_up: flip(),
    security_groups: random.some(made["security-groups"] ?? [], random.between(0, 2)).map(({ id }) => id),
    allowed_address_pairs: random
      .some(
        made.ports?.filter((port) => port.network_id === network_id && address(port)) ?? [],
        random.between(0, 2),
      )
      .map((port) => ({ ip_address: address(port) })),
    extra_dhcp_opts: [{ opt_name: "ntp-server", opt_value: random.pick(["192.0.2.1", "192.0.2.2"]) }],
    qos_policy_id: maybe("qos/policies"),
    dns_name: `host${serial}`,
    device_id: random.pick(["", "guest"]),
    "binding:host_id": random.pick(["", "", "a"]),
    "binding:vnic_type": random.pick(["normal", "baremetal"]),
  });
  const gateway = () => ({ network_id: outside() });
  const interfaceOf = () => (flip() ? { subnet_id: any("subnets") } : { port_id: any("ports") });

  const creations = {
    network: (external = random.between(0, 4) === 0) =>
      create("networks", {
        "router:external": external,
        ...(flip() && { "provider:network_type": "vlan", "provider:physical_network": "public" }),
      }),
    subnet: (network_id = any("networks"), isV4 = random.between(0, 3) > 0) =>
      create("subnets", {
        network_id,
        ...(isV4
          ? { ip_version: 4, cidr: `10.${++serial % 250}.0.0/24` }
          : {
              ip_version: 6,
              cidr: `2001:db8:${++serial}::/64`,
              ipv6_address_mode: random.pick(["slaac", "dhcpv6-stateful"]),
            }),
      }),
    group: () => create("security-groups", { name: "g", stateful: true }),
    addressGroup: () => create("address-groups", { addresses: ["192.0.2.0/24"] }),
    policy: () => create("qos/policies", { name: "q" }),
    pool: () =>
      create("subnetpools", {
        name: "p",
        prefixes: [`11.${++serial % 250}.0.0/16`],
        address_scope_id: maybe("address-scopes"),
      }),
    scope: () => create("address-scopes", { ip_version: 4 }),
    router: () => create("routers", { external_gateway_info: gateway() }),
    port(network_id = object("subnets").network_id) {
      return create("ports", { network_id, ...few(portFields(network_id)), ...few(portFields(network_id)) });
    },
    interface: (router = any("routers"), named = interfaceOf()) =>
      act("routers", "add_router_interface", named, router),
    floatingIp: () => create("floatingips", { floating_network_id: outside(), port_id: maybe("ports") }),
    limit() {
      const [path, under] = rules("bandwidth_limit");
      return create(
        path,
        { max_kbps: 5000 + ++serial, direction: random.pick(["ingress", "egress"]) },
        under,
      );
    },
  };

  const changes = {
    ...creations,
    "change network": () =>
      update(
        "networks",
        few({
          name: `n${++serial}`,
          mtu: random.between(1300, 1400),
          dns_domain: `d${serial}.test.`,
          qos_policy_id: maybe("qos/policies"),
        }),
      ),
    "share network": () =>
      create("rbac-policies", {
        object_type: "network",
        object_id: any("networks"),
        action: "access_as_external",
        target_tenant: random.uuid(),
      }),
    segment: () =>
      create("segments", {
        network_id: any("networks"),
        network_type: "flat",
        physical_network: `p${++serial}`,
      }),
    "change subnet"(subnet = object("subnets")) {
      const gateway_ip = flip() ? null : subnet.cidr?.replace(/0?\/\d+$/, "1");
      const dns_nameservers = [subnet.ip_version === 4 ? `192.0.2.${++serial % 250}` : "2001:db8::53"];
      return update("subnets", few({ enable_dhcp: flip(), gateway_ip, dns_nameservers }), subnet);
    },
    onboard: () => act("subnetpools", "onboard_network_subnets", { network_id: any("networks") }),
    "change pool": () => update("subnetpools", { address_scope_id: maybe("address-scopes") }),
    "change port": (port = object("ports")) => update("ports", few(portFields(port.network_id)), port),
    "change pairs": (port = object("ports")) =>
      update("ports", { allowed_address_pairs: portFields(port.network_id).allowed_address_pairs }, port),
    "readdress port": () => update("ports", { fixed_ips: [{ subnet_id: any("subnets") }] }),
    async "change service port"() {
      const owner = random.pick(["distributed", "router_gateway", "router_interface", "floatingip"]);
      const { id } = random.pick(await admin.get(`ports?device_owner=network:${owner}`)) ?? {};
      if (random.between(0, 3) === 0) return admin.request("DELETE", `ports/${id}`);
      const port = few({
        name: `s${++serial}`,
        mac_address: `02:00:00:00:${random.hex(2)}:${random.hex(2)}`,
        fixed_ips: [],
      });
      return admin.request("PUT", `ports/${id}`, { port });
    },
    tag: (path = random.pick(["networks", "subnets", "ports", "routers"])) =>
      act(path, `tags/t${++serial}`, undefined),
    rule: () =>
      create("security-group-rules", {
        security_group_id: any("security-groups"),
        direction: "ingress",
        protocol: String(++serial % 250),
        ...(flip()
          ? { remote_group_id: any("security-groups") }
          : { remote_address_group_id: any("address-groups") }),
      }),
    "change group": () => update("security-groups", { stateful: flip() }),
    addresses: () => act("address-groups", "add_addresses", { addresses: [`12.${++serial % 250}.0.0/16`] }),
    "change limit": () => update("bandwidth_limit_rules", { max_kbps: 5000 + ++serial }),
    guarantee([path, under] = rules("minimum_bandwidth")) {
      return create(path, { min_kbps: 100 }, under);
    },
    log: () =>
      create("log/logs", {
        resource_type: "security_group",
        event: random.pick(["ALL", "ACCEPT", "DROP"]),
        ...random.pick([{}, { resource_id: any("security-groups") }, { target_id: any("ports") }]),
      }),
    "change log": () => update("log/logs", { enabled: flip() }),
    trunk: () => create("trunks", { port_id: any("ports") }),
    subport: () =>
      act("trunks", "add_subports", {
        sub_ports: [{ port_id: any("ports"), segmentation_type: "vlan", segmentation_id: ++serial }],
      }),
    "change router": () =>
      update(
        "routers",
        few({
          admin_state_up: flip(),
          enable_default_route_bfd: flip(),
          enable_default_route_ecmp: flip(),
          external_gateway_info: flip()
            ? {}
            : { ...gateway(), enable_snat: flip(), qos_policy_id: maybe("qos/policies") },
        }),
      ),
    "add gateway": () =>
      act("routers", "add_external_gateways", { router: { external_gateways: [gateway()] } }),
    async "remove interface"() {
      const { id, device_id } =
        random.pick(await admin.get("ports?device_owner=network:router_interface")) ?? {};
      return act("routers", "remove_router_interface", { port_id: id }, device_id);
    },
    "change floating IP": () =>
      update("floatingips", few({ port_id: maybe("ports"), qos_policy_id: maybe("qos/policies") })),
    forwarding(port = object("ports")) {
      const fields = { internal_port_id: port.id, internal_ip_address: address(port), protocol: "tcp" };
      const ports = { internal_port: ++serial, external_port: serial };
      return create(
        "port_forwardings",
        { ...fields, ...ports },
        `floatingips/${any("floatingips")}/port_forwardings`,
      );
    },
    setting([name, values] = random.pick(Object.entries(SETTINGS))) {
      return rackwire.request("PATCH", "/rackwire/v1/settings", { [name]: random.pick(values) });
    },
    chassis: () =>
      observe({ chassis: random.some(CHASSIS, random.between(2, 4)) }).then(() => ({ status: 200 })),
    up: () =>
      observe({ ports: made.ports.map(({ id }) => ({ id, up: flip() })) }).then(() => ({ status: 200 })),
    "move gateway": () =>
      admin.request("PUT", `agents/${random.pick(["a", "b"])}/l3-routers/${any("routers")}`, {
        ha_chassis_priority: ++serial,
      }),
    async migrate() {
      const { id, under } = object("ports");
      await update("ports", { device_owner: "compute:nova", "binding:host_id": "a" }, { id, under });
      return admin.request("POST", `ports/${id}/bindings`, { binding: { host: random.pick(["b", "c"]) } });
    },
    "delete port": () => remove("ports"),
    "delete other": () => remove(random.pick(Object.keys(made))),
    "delete network": () => remove(random.pick(["networks", "subnets", "routers", "security-groups"])),
  };

  /** A few of everything, wired so that most changes can succeed. */
  async function begin() {
    await observe({ chassis: CHASSIS.slice(0, 3) });
    for (const name of ["group", "group", "addressGroup", "policy", "limit", "policy", "scope", "pool"])
      await creations[name]();
    for (const external of [true, false, false])
      await creations.subnet((await creations.network(external)).body.network.id, true);
    const { id } = (await creations.router()).body.router;
    for (const { id: subnet_id, network_id } of made.subnets.slice(1)) {
      await creations.interface(id, { subnet_id });
      for (let count = 0; count < 4; count++) await creations.port(network_id);
    }
    for (let count = 0; count < 3; count++) await creations.floatingIp();
  }

  return { begin, changes };
}
