/** The real record's rows beside an operator's, with edits made while Rackwire is stopped. */
import { expect, onTestFinished, test } from "vitest";
import { ovnTables } from "../../../src/bridges/protocol/ovn-tables.ts";
import { networkAdmin } from "../../support/network.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { outsideSubnet, routedSubnet } from "../../support/routing.ts";
import { soon, startSite } from "./attached.ts";
import { contents, uuidsOf } from "./damage.ts";

const IN_STEP = { state: "writing", problem: null, pending_changes: 0, pending_rows: 0 };

async function routedSite() {
  const site = await startSite();
  const { northbound, serveOptions } = site.central;
  await site.central.addChassisRow("hv1");
  const rackwire = new Rackwire(["--no-demo", "--dns-domain", "example.org.", ...serveOptions]);
  onTestFinished(() => rackwire.stop());
  const admin = await networkAdmin(await rackwire.start());
  const flat = { "provider:network_type": "flat", "provider:physical_network": "public" };
  const routed = await routedSubnet(admin, await outsideSubnet(admin, flat));
  async function settled() {
    await soon(() => rackwire.ok("GET", "/rackwire/v1/ovn")).toMatchObject(IN_STEP);
    return northbound.dump(...Object.keys(ovnTables));
  }
  return { ...site, ...routed, ctl: (...args) => northbound.ctl(...args), rackwire, admin, settled };
}

test("an operator's rows stay, though they look like those that Neutron leaves unmarked", async () => {
  const { rackwire, admin, router, port, nbctl, ctl, settled } = await routedSite();
  await admin.update("routers", router.id, { enable_default_route_bfd: true });
  const before = await settled();
  const group = `pg_${port.security_groups[0].replaceAll("-", "_")}`;
  const [{ external_ip }, { logical_port }] = [before.NAT[0], before.BFD[0]];
  await rackwire.kill("SIGTERM");
  await nbctl(`lr-nat-add neutron-${router.id} snat ${external_ip} 192.168.7.0/24`);
  await nbctl(`create BFD logical_port=${logical_port} dst_ip=172.16.0.9`);
  await nbctl("create DHCP_Options cidr=192.168.7.0/24 external_ids:subnet_id=mine");
  await nbctl("acl-add neutron_pg_drop to-lport 1000 udp drop");
  await ctl("acl-add", group, "to-lport", "1001", `outport == @${group} && ip`, "drop");
  await rackwire.start();
  expect(contents(await settled(), uuidsOf(before))).toHaveLength(5);

  await admin.update("routers", router.id, { external_gateway_info: {} });
  const { NAT, BFD } = await settled();
  expect([NAT, BFD]).toMatchObject([[{ logical_ip: "192.168.7.0/24" }], [{ dst_ip: "172.16.0.9" }]]);
});

test("own rows are put right after losing what names them, and Neutron's unmarked ones are adopted", async () => {
  const { rackwire, nbctl, settled } = await routedSite();
  const before = await settled();
  const [dropped, adopted] = before.ACL.filter(({ action }) => action === "drop");
  const localnet = before.Logical_Switch_Port.find(({ type }) => type === "localnet");
  for (const edits of [
    [
      `set ACL ${dropped._uuid} match=ip action=allow`,
      `set NAT ${before.NAT[0]._uuid} logical_ip=192.168.7.0/24`,
      `set Logical_Switch_Port ${localnet._uuid} name=other`,
      `set HA_Chassis_Group ${before.HA_Chassis_Group[0]._uuid} name=other`,
      `remove DHCP_Options ${before.DHCP_Options[0]._uuid} external_ids subnet_id`,
    ],
    [`clear ACL ${adopted._uuid} external_ids`, `set Logical_Switch_Port ${localnet.name} tag=7`],
  ]) {
    await rackwire.kill("SIGTERM");
    await nbctl(edits.join(" -- "));
    await rackwire.start();
    const after = await settled();
    expect(contents(after)).toEqual(contents(before));
    expect(after.ACL).toContainEqual(adopted);
  }
});

test("users' text reaches OVN as it was given", async () => {
  const { admin, newPort, named, settled } = await routedSite();
  const name = "a\"b\\ }{ ],[ ' \n\t\u{1F600} $x @y";
  const port = await newPort({ name, device_id: name, dns_name: "prototype" });
  const network = await admin.create("networks", { name });
  const { DNS } = await settled();
  expect(DNS[0].records.prototype).toBe(port.fixed_ips[0].ip_address);
  expect((await named("Logical_Switch_Port", port.id)).external_ids["neutron:port_name"]).toBe(name);
  expect((await named("Logical_Switch", `neutron-${network.id}`)).external_ids["neutron:network_name"]).toBe(
    name,
  );
});
