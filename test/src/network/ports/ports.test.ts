import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire(["--no-demo", "--dns-domain", "lab.example."]);
let admin;
let member;
beforeAll(async () => {
  [admin, member] = [await networkAdmin(rackwire), await networkUser(rackwire)];
});

const SLAAC = { ip_version: 6, cidr: "2001:db8::/64", ipv6_ra_mode: "slaac", ipv6_address_mode: "slaac" };
const addressesOf = (port) => port.fixed_ips.map((ip) => ip.ip_address);

async function site(subnetFields = {}, client = member) {
  const { id: network_id } = await client.create("networks");
  const subnet = await client.create("subnets", {
    network_id,
    ip_version: 4,
    cidr: "10.0.0.0/24",
    ...subnetFields,
  });
  return {
    network_id,
    subnet,
    port: (fields = {}) => client.create("ports", { network_id, ...fields }),
    refusal: (fields, as = client) => as.refusal("POST", "ports", { port: { network_id, ...fields } }),
    metadata: async () =>
      (await client.get(`ports?network_id=${network_id}&device_owner=network:distributed`))[0],
  };
}

describe("a port's addresses", () => {
  it("are one of each version, and one on each SLAAC subnet", async () => {
    const { network_id, port } = await site();
    await member.create("subnets", { network_id, ...SLAAC });
    await member.create("subnets", { network_id, ip_version: 6, cidr: "fd00::/64" });
    expect(addressesOf(await port({ mac_address: "FA-16-3E-00-00-01" }))).toEqual([
      expect.stringMatching(/^10\.0\.0\.\d+$/),
      "2001:db8::f816:3eff:fe00:1",
      expect.stringMatching(/^fd00::/),
    ]);
  });

  it.each([
    ["is taken", [{ ip_address: "10.0.0.2" }], [409, "IpAddressAlreadyAllocated"]],
    ["is on no subnet", [{ ip_address: "10.1.0.2" }], [400, "InvalidIpForNetwork"]],
    ["is the broadcast address", [{ ip_address: "10.0.0.255" }], [400, "InvalidIpForNetwork"]],
    ["names nothing", [{}], [400, "InvalidInput"]],
    ["names an unknown subnet", [{ subnet_id: crypto.randomUUID() }], [404, "SubnetNotFound"]],
    ["is named twice", [{ ip_address: "10.0.0.9" }, { ip_address: "10.0.0.9" }], [400, "HTTPBadRequest"]],
  ])("are refused if one %s", async (_, fixed_ips, refusal) => {
    expect(await (await site()).refusal({ fixed_ips })).toEqual(refusal);
  });

  it("run out, and come back when a port is deleted", async () => {
    const { port, refusal } = await site({ cidr: "10.0.0.0/30", enable_dhcp: false });
    const first = await port();
    expect(await refusal({})).toEqual([409, "IpAddressGenerationFailure"]);
    await member.remove("ports", first.id);
    expect(addressesOf(await port())).toEqual(["10.0.0.2"]);
  });

  it("are kept by an update that names their subnet, and freed by one that does not", async () => {
    const { port, subnet } = await site();
    const { id } = await port({ fixed_ips: [{ ip_address: "10.0.0.50" }, { ip_address: "10.0.0.60" }] });
    const fixed_ips = [{ subnet_id: subnet.id }, { ip_address: "10.0.0.70" }];
    expect(addressesOf(await member.update("ports", id, { fixed_ips }))).toEqual(["10.0.0.50", "10.0.0.70"]);
    expect(addressesOf(await port({ fixed_ips: [{ ip_address: "10.0.0.60" }] }))).toEqual(["10.0.0.60"]);
  });

  it("follow a SLAAC subnet as it comes and goes, and the MAC as it changes", async () => {
    const { network_id, port } = await site();
    const { id, fixed_ips } = await port({ mac_address: "fa:16:3e:00:00:01" });
    const slaac = await member.create("subnets", { network_id, ...SLAAC });
    expect(addressesOf(await member.get(`ports/${id}`))[1]).toBe("2001:db8::f816:3eff:fe00:1");
    const changed = await admin.update("ports", id, { mac_address: "fa:16:3e:00:00:02" });
    expect(addressesOf(changed)).toEqual([fixed_ips[0].ip_address, "2001:db8::f816:3eff:fe00:2"]);
    await member.remove("subnets", slaac.id);
    expect(await member.get(`ports/${id}`)).toMatchObject({ fixed_ips, revision_number: 4 });
  });

  it("come from the subnet that serves its kind of device", async () => {
    const { network_id, port, refusal } = await site(
      { service_types: ["compute:a", "network:distributed"] },
      admin,
    );
    expect(await refusal({ device_owner: "compute:b" })).toEqual([
      409,
      "IpAddressGenerationFailureNoMatchingSubnet",
    ]);
    await admin.create("subnets", { network_id, ip_version: 4, cidr: "10.1.0.0/24" });
    expect(addressesOf(await port({ device_owner: "compute:a" }))[0]).toMatch(/^10\.0\./);
    expect(addressesOf(await port({ device_owner: "compute:b" }))[0]).toMatch(/^10\.1\./);
  });

  it("wait for a host on a routed network", async () => {
    const { network_id, subnet, port, refusal } = await site({}, admin);
    const [segment] = await admin.get(`segments?network_id=${network_id}`);
    await admin.update("subnets", subnet.id, { segment_id: segment.id });
    expect(await port()).toMatchObject({ ip_allocation: "deferred", fixed_ips: [] });
    expect(await refusal({ "binding:host_id": "h" })).toEqual([409, "HostNotConnectedToAnySegment"]);
    expect(await port({ fixed_ips: [{ subnet_id: subnet.id }] })).toMatchObject({
      ip_allocation: "immediate",
    });
  });

  it("find it in a list", async () => {
    const { subnet, port } = await site({ cidr: "10.77.0.0/24" });
    const { id } = await port({ fixed_ips: [{ ip_address: "10.77.0.123" }] });
    for (const query of [
      "ip_address=10.77.0.123",
      `subnet_id=${subnet.id}&fixed_ips=ip_address_substr=0.12`,
    ]) {
      expect((await member.get(`ports?fixed_ips=${query}`)).map((each) => each.id)).toEqual([id]);
    }
  });
});

describe("the metadata port", () => {
  it("has the lowest address while the subnet has DHCP, and is made again if deleted", async () => {
    const { subnet, metadata } = await site();
    expect(addressesOf(await metadata())).toEqual(["10.0.0.2"]);
    await member.update("subnets", subnet.id, { enable_dhcp: false });
    expect(addressesOf(await metadata())).toEqual([]);
    await member.remove("ports", (await metadata()).id);
    await member.update("subnets", subnet.id, { enable_dhcp: true });
    expect(addressesOf(await metadata())).toEqual(["10.0.0.2"]);
  });

  it("is the only port that lets its subnet and its network go", async () => {
    const { network_id, subnet, port, metadata } = await site();
    const { id } = await port();
    expect(await member.refusal("DELETE", `subnets/${subnet.id}`)).toEqual([409, "SubnetInUse"]);
    expect(await member.refusal("DELETE", `networks/${network_id}`)).toEqual([409, "NetworkInUse"]);
    await member.remove("ports", id);
    await member.remove("networks", network_id);
    expect([await metadata(), await member.get(`subnets?network_id=${network_id}`)]).toEqual([undefined, []]);
  });
});

describe("a port", () => {
  it("has a MAC that no other has on its network", async () => {
    const { port, refusal } = await site();
    const { id, mac_address } = await port();
    expect(await refusal({ mac_address })).toEqual([409, "MacAddressInUse"]);
    expect(await (await site()).port({ mac_address })).toMatchObject({ mac_address });
    expect((await admin.update("ports", id, { mac_address: null })).mac_address).not.toBe(mac_address);
  });

  it("has address pairs only with port security, and never the metadata address", async () => {
    const { port, refusal } = await site();
    const allowed_address_pairs = [{ ip_address: "10.9.0.0/24" }];
    const made = await port({ allowed_address_pairs });
    expect(made.allowed_address_pairs).toEqual([
      { ip_address: "10.9.0.0/24", mac_address: made.mac_address },
    ]);
    expect(await refusal({ allowed_address_pairs, port_security_enabled: false })).toEqual([
      409,
      "AddressPairAndPortSecurityRequired",
    ]);
    expect(await refusal({ allowed_address_pairs: [{ ip_address: "10.0.0.2/32" }] })).toEqual([
      400,
      "InvalidInput",
    ]);
  });

  it("keeps the DHCP options that an update does not name", async () => {
    const option = (opt_name, opt_value) => ({ opt_name, opt_value, ip_version: 4 });
    const { id } = await (await site()).port({ extra_dhcp_opts: [option("a", "1"), option("b", "2")] });
    const updated = await member.update("ports", id, {
      extra_dhcp_opts: [option("a", null), option("c", "3")],
    });
    expect(updated.extra_dhcp_opts).toEqual([option("b", "2"), option("c", "3")]);
  });

  it("is named in the operator's DNS domain", async () => {
    const { port, refusal } = await site();
    const named = await port({ dns_name: "Web", fixed_ips: [{ ip_address: "10.0.0.9" }] });
    expect(named.dns_assignment).toEqual([
      { ip_address: "10.0.0.9", hostname: "web", fqdn: "web.lab.example." },
    ]);
    expect(await refusal({ dns_name: "web.other.example." })).toEqual([400, "HTTPBadRequest"]);
  });

  it("on another project's shared network takes what it is given, and is seen by the network's owner", async () => {
    const [{ network_id, refusal }, guest] = [await site(), await networkUser(rackwire)];
    expect(await refusal({}, guest)).toEqual([404, "NetworkNotFound"]);
    const policy = await member.create("rbac-policies", {
      object_type: "network",
      object_id: network_id,
      action: "access_as_shared",
      target_tenant: guest.project,
    });
    for (const fields of [
      { fixed_ips: [{ ip_address: "10.0.0.9" }] },
      { port_security_enabled: true },
      { device_owner: "network:dhcp" },
    ]) {
      expect(await refusal(fields, guest)).toEqual([403, "PolicyNotAuthorized"]);
    }
    const { id } = await guest.create("ports", { network_id });
    expect(await member.get(`ports/${id}`)).not.toHaveProperty("binding:host_id");
    expect(await member.refusal("DELETE", `rbac-policies/${policy.id}`)).toEqual([409, "RbacPolicyInUse"]);
  });
});

describe("a port's bindings", () => {
  it("are its own attributes, and none succeeds on a host without a chassis", async () => {
    const service = await networkUser(rackwire, ["service"]);
    const { id } = await (await site({}, admin)).port({
      device_owner: "compute:nova",
      "binding:host_id": "a",
    });
    const path = `ports/${id}/bindings`;
    expect(await service.get(path)).toMatchObject([
      { host: "a", status: "ACTIVE", vif_type: "binding_failed" },
    ]);
    expect(await service.refusal("POST", path, { binding: { host: "a" } })).toEqual([
      409,
      "PortBindingAlreadyExists",
    ]);
    expect(await service.refusal("POST", path, { binding: { host: "b" } })).toEqual([
      409,
      "PortBindingError",
    ]);
    expect(await service.refusal("PUT", `${path}/a/activate`)).toEqual([409, "PortBindingAlreadyActive"]);
    expect(await service.refusal("GET", `${path}/b`)).toEqual([404, "PortBindingNotFound"]);
    expect(await member.refusal("GET", path)).toEqual([403, "PolicyNotAuthorized"]);
    const profile = (fields) =>
      service.refusal("PUT", `ports/${id}`, { port: { "binding:profile": fields } });
    expect(await profile({ parent_name: id })).toEqual([400, "InvalidInput"]);
    expect(await profile({ parent_name: "none", tag: 5 })).toEqual([404, "PortNotFound"]);
    expect(await service.update("ports", id, { "binding:host_id": null })).toMatchObject({
      "binding:vif_type": "unbound",
    });
  });
});
