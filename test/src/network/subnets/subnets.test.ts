import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
let member;
beforeAll(async () => {
  [admin, member] = [await networkAdmin(rackwire), await networkUser(rackwire)];
});

const pool = (start, end) => ({ start, end });
const V4 = { ip_version: 4, cidr: "10.0.0.0/24" };
const V6 = { ip_version: 6, cidr: "2001:db8::/64" };

async function site(client = member, networkFields = {}) {
  const { id: network_id } = await client.create("networks", networkFields);
  return {
    network_id,
    subnet: (fields) => client.create("subnets", { network_id, ...fields }),
    refusal: (fields) => client.refusal("POST", "subnets", { subnet: { network_id, ...fields } }),
  };
}

describe("a new subnet", () => {
  it.each([
    [{ ...V4, cidr: "10.0.0.9/24" }, "10.0.0.1", [pool("10.0.0.2", "10.0.0.254")]],
    [{ ...V4, gateway_ip: null }, null, [pool("10.0.0.1", "10.0.0.254")]],
    [
      { ...V4, gateway_ip: "10.0.0.9" },
      "10.0.0.9",
      [pool("10.0.0.1", "10.0.0.8"), pool("10.0.0.10", "10.0.0.254")],
    ],
    [
      { ...V4, cidr: "10.0.0.0/31", gateway_ip: null, enable_dhcp: false },
      null,
      [pool("10.0.0.0", "10.0.0.1")],
    ],
    [V6, "2001:db8::", [pool("2001:db8::1", "2001:db8::ffff:ffff:ffff:ffff")]],
  ])("of %j gets its gateway and pools", async (fields, gateway_ip, allocation_pools) => {
    expect(await (await site()).subnet(fields)).toMatchObject({
      gateway_ip,
      allocation_pools,
      revision_number: 0,
    });
  });

  it.each([
    [{ ip_version: 4 }, 400, "BadRequest"],
    [{ ...V4, service_types: ["compute:a"] }, 400, "InvalidInput"],
    [{ ...V4, ip_version: 6 }, 400, "InvalidInput"],
    [{ ...V4, cidr: "10.0.0.0/31" }, 400, "InvalidInput"],
    [{ ...V4, gateway_ip: "10.0.0.255" }, 400, "InvalidInput"],
    [{ ...V4, dns_nameservers: ["::1"] }, 400, "InvalidInput"],
    [{ ...V4, host_routes: [{ destination: "10.1.0.1/24", nexthop: "10.0.0.9" }] }, 400, "HTTPBadRequest"],
    [{ ...V4, allocation_pools: [pool("10.0.0.9", "10.0.0.5")] }, 400, "InvalidAllocationPool"],
    [{ ...V4, allocation_pools: [pool("10.0.0.9", "10.0.1.5")] }, 400, "OutOfBoundsAllocationPool"],
    [{ ...V4, allocation_pools: [pool("10.0.0.1", "10.0.0.5")] }, 409, "GatewayConflictWithAllocationPools"],
    [
      { ...V4, allocation_pools: [pool("10.0.0.2", "10.0.0.5"), pool("10.0.0.5", "10.0.0.9")] },
      409,
      "OverlappingAllocationPools",
    ],
    [{ ...V6, ipv6_ra_mode: "slaac", ipv6_address_mode: "dhcpv6-stateful" }, 400, "InvalidInput"],
    [{ ...V6, cidr: "2001:db8::/80", ipv6_address_mode: "slaac" }, 400, "InvalidInput"],
  ])("of %j is refused", async (fields, status, type) => {
    expect(await (await site()).refusal(fields)).toEqual([status, type]);
  });

  it("overlaps no other of its network, nor one of the same request", async () => {
    const { network_id, subnet, refusal } = await site();
    const twice = [V4, { ...V4, cidr: "10.0.0.128/25" }].map((fields) => ({ network_id, ...fields }));
    expect(await member.refusal("POST", "subnets", { subnets: twice })).toEqual([400, "InvalidInput"]);
    await subnet(V4);
    expect(await refusal({ ...V4, cidr: "10.0.0.0/8" })).toEqual([400, "InvalidInput"]);
  });

  it("needs an MTU that its version can use, then and later", async () => {
    expect(await (await site(member, { mtu: 1200 })).refusal(V6)).toEqual([409, "NetworkMTUSubnetConflict"]);
    const { network_id, subnet } = await site();
    await subnet(V6);
    expect(await member.refusal("PUT", `networks/${network_id}`, { network: { mtu: 1200 } })).toEqual([
      409,
      "NetworkMTUSubnetConflict",
    ]);
  });
});

describe("a subnet", () => {
  it("hands out addresses from its new pools at once", async () => {
    const { network_id, subnet } = await site();
    const { id } = await subnet(V4);
    await member.update("subnets", id, { allocation_pools: [pool("10.0.0.77", "10.0.0.77")] });
    expect((await member.create("ports", { network_id })).fixed_ips).toEqual([
      { subnet_id: id, ip_address: "10.0.0.77" },
    ]);
  });

  it("of an external network is seen by all, but not changed", async () => {
    const { id } = await (await site(admin, { "router:external": true })).subnet(V4);
    expect(await member.get(`subnets/${id}`)).toMatchObject({ "router:external": true });
    expect(await member.refusal("DELETE", `subnets/${id}`)).toEqual([403, "PolicyNotAuthorized"]);
  });

  it("on a segment has routes to those of the other segments, and keeps its segment alive", async () => {
    const { network_id, subnet, refusal } = await site(admin);
    const [own] = await admin.get(`segments?network_id=${network_id}`);
    const other = await admin.create("segments", { network_id, network_type: "geneve" });
    const first = await subnet({ ...V4, segment_id: own.id });
    expect(await refusal({ ...V4, cidr: "10.2.0.0/24" })).toEqual([
      400,
      "SubnetsNotAllAssociatedWithSegments",
    ]);
    const second = await subnet({ ...V4, cidr: "10.1.0.0/24", segment_id: other.id });
    const routes = async () => (await admin.get(`subnets/${first.id}`)).host_routes;
    expect(second.host_routes).toEqual([{ destination: "10.0.0.0/24", nexthop: "10.1.0.1" }]);
    expect(await routes()).toEqual([{ destination: "10.1.0.0/24", nexthop: "10.0.0.1" }]);
    expect(await admin.get(`networks/${network_id}`)).toMatchObject({
      l2_adjacency: false,
      subnets: [first.id, second.id],
    });
    expect(await admin.refusal("DELETE", `segments/${other.id}`)).toEqual([409, "SegmentInUse"]);
    await admin.remove("subnets", second.id);
    expect(await routes()).toEqual([]);
    await admin.remove("networks", network_id);
  });

  it("counts in its network's availability, exactly even for IPv6", async () => {
    const { network_id, subnet } = await site();
    await subnet({ ...V4, allocation_pools: [pool("10.0.0.10", "10.0.0.19")] });
    await subnet(V6);
    await member.create("ports", { network_id, fixed_ips: [{ ip_address: "10.0.0.99" }] });
    const { text } = await admin.request("GET", `network-ip-availabilities/${network_id}`);
    expect(text).toContain(`"total_ips":${2n ** 64n + 9n}`);
    const [v4] = await admin.get(`network-ip-availabilities?network_id=${network_id}&ip_version=4`);
    expect(v4.ip_availability_details).toEqual({
      total_ips_in_subnet: 254,
      total_ips_in_allocation_pool: 10,
      used_ips_in_subnet: 2,
      used_ips_in_allocation_pool: 1,
    });
    expect(await member.get("network-ip-availabilities")).toEqual([]);
  });
});

describe("a subnet pool", () => {
  const makePool = (fields) => member.create("subnetpools", { name: "p", default_prefixlen: 24, ...fields });
  const from = ({ id }, more = {}) => ({ ip_version: 4, subnetpool_id: id, ...more });

  it("cuts from its smallest free prefix, up to each project's quota", async () => {
    const source = await makePool({
      prefixes: ["10.0.0.0/16", "10.9.0.0/24", "10.9.1.0/24"],
      default_quota: 600,
    });
    expect(source).toMatchObject({ prefixes: ["10.0.0.0/16", "10.9.0.0/23"], min_prefixlen: "8" });
    const { subnet, refusal } = await site();
    expect((await subnet(from(source))).cidr).toBe("10.9.0.0/24");
    expect(await (await site()).refusal(from(source, { cidr: "10.9.0.0/25" }))).toEqual([
      409,
      "SubnetAllocationError",
    ]);
    expect((await subnet(from(source, { gateway_ip: "10.0.5.9" }))).cidr).toBe("10.0.5.0/24");
    expect(await refusal(from(source))).toEqual([409, "SubnetPoolQuotaExceeded"]);
    expect(await refusal({ ...V4, cidr: "10.7.0.0/24" })).toEqual([400, "NetworkSubnetPoolAffinityError"]);
    expect(await member.refusal("DELETE", `subnetpools/${source.id}`)).toEqual([
      400,
      "SubnetPoolDeleteError",
    ]);
  });

  it("takes over a network's subnets, and gives up only unused prefixes", async () => {
    const { id } = await makePool({ prefixes: ["10.0.1.0/24"] });
    const { network_id, subnet } = await site();
    const made = await subnet(V4);
    await member.ok("PUT", `subnetpools/${id}/onboard_network_subnets`, { network_id });
    expect(await member.get(`subnets/${made.id}`)).toMatchObject({ subnetpool_id: id });
    const path = `subnetpools/${id}/remove_prefixes`;
    expect(await member.refusal("PUT", path, { prefixes: ["10.0.0.0/25"] })).toEqual([
      400,
      "IllegalSubnetPoolPrefixUpdate",
    ]);
    expect(await member.ok("PUT", path, { prefixes: ["10.0.1.0/25"] })).toEqual([
      "10.0.0.0/24",
      "10.0.1.128/25",
    ]);
  });

  it("shares no address with another of its scope, which its networks then show", async () => {
    const scope = await member.create("address-scopes", { ip_version: 4 });
    const rivals = await Promise.all(
      [16, 17, 18].map((length) =>
        member.request("POST", "subnetpools", {
          subnetpool: {
            name: "p",
            prefixes: [`10.0.0.0/${length}`],
            default_prefixlen: 24,
            address_scope_id: scope.id,
          },
        }),
      ),
    );
    expect(rivals.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
    const { network_id, subnet, refusal } = await site();
    await subnet(from(rivals.find(({ status }) => status === 201).body.subnetpool));
    await subnet(from(await makePool({ prefixes: ["10.1.0.0/16"], address_scope_id: scope.id })));
    expect(await refusal(from(await makePool({ prefixes: ["10.2.0.0/16"] })))).toEqual([
      400,
      "NetworkAddressScopeAffinityError",
    ]);
    expect(await member.get(`networks/${network_id}`)).toMatchObject({
      ipv4_address_scope: scope.id,
      ipv6_address_scope: null,
    });
    expect(await member.refusal("DELETE", `address-scopes/${scope.id}`)).toEqual([409, "AddressScopeInUse"]);
  });

  it("is opened only to a project that may use its scope", async () => {
    const { project: guest } = await networkUser(rackwire);
    const scope = await member.create("address-scopes", { ip_version: 4 });
    const { id } = await makePool({ prefixes: ["10.0.0.0/16"], address_scope_id: scope.id });
    const grant = (object_type, object_id) => ({
      rbac_policy: { object_type, object_id, action: "access_as_shared", target_tenant: guest },
    });
    expect(await member.refusal("POST", "rbac-policies", grant("subnetpool", id))).toEqual([
      400,
      "RbacPolicyInitError",
    ]);
    await member.ok("POST", "rbac-policies", grant("address_scope", scope.id));
    await member.ok("POST", "rbac-policies", grant("subnetpool", id));
  });
});
