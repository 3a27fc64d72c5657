/** The calls that Metal3's baremetal-operator makes for one host, with the bodies that it sends. */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

/** The newest that it knows. */
const version = "1.110";
const DELL = "idrac-redfish";

const redfish = {
  driver: "redfish",
  boot_interface: "ipxe",
  firmware_interface: "redfish",
  raid_interface: "redfish",
};
const idrac = {
  ...redfish,
  driver: "idrac",
  ...Object.fromEntries(
    ["bios", "management", "power", "raid", "vendor"].map((name) => [`${name}_interface`, DELL]),
  ),
};

/** By the scheme of the BMC's address. */
export const ACCESS = {
  ipmi: { driver: "ipmi", boot_interface: "ipxe", raid_interface: "no-raid" },
  redfish,
  "redfish-virtualmedia": { ...redfish, boot_interface: "redfish-virtual-media" },
  "redfish-uefihttp": { ...redfish, boot_interface: "redfish-https" },
  "idrac-redfish": idrac,
  "idrac-virtualmedia": { ...idrac, boot_interface: "idrac-redfish-virtual-media" },
};

const NO_IMAGE = {
  boot_iso: null,
  image_source: null,
  image_checksum: null,
  image_os_hash_algo: null,
  image_os_hash_value: null,
};

export class Host {
  uid = randomUUID();

  constructor(rackwire, { name, mac }, secureBoot = false) {
    Object.assign(this, { rackwire, mac, secureBoot, name: `metal3~${name}` });
  }

  call(method, path, body = undefined) {
    return this.rackwire.ok(method, path, body, { version });
  }

  node(method = "GET", path = "", body = undefined) {
    return this.call(method, `/v1/nodes/${this.uuid}${path}`, body);
  }

  /** By path: adds each value that differs, and removes each null that is there. */
  async update(wanted) {
    const node = await this.node();
    const patch = Object.entries(wanted).flatMap(([path, value]) => {
      const current = path.split("/").reduce((document, key) => document[key], node);
      if (value === null) return current === undefined ? [] : [{ op: "remove", path: `/${path}` }];
      return isDeepStrictEqual(current, value) ? [] : [{ op: "add", path: `/${path}`, value }];
    });
    if (patch.length > 0) await this.node("PATCH", "", patch);
  }

  async move(target, more = {}) {
    await this.node("PUT", "/states/provision", { target, ...more });
    const node = await this.rackwire.settled(this.uuid);
    if (node.last_error) throw new Error(`${target} ${this.name}: ${node.last_error}`);
    return node;
  }

  async enrol(scheme, driver_info, more = {}) {
    const known = await this.rackwire.request("GET", `/v1/nodes/${this.name}`, undefined, { version });
    const { ports } = await this.call("GET", `/v1/ports?address=${this.mac}&fields=node_uuid,uuid,address`);
    if (known.status !== 404 || ports.length > 0) throw new Error(`${this.name} is known already`);
    const capabilities = `boot_mode:uefi${this.secureBoot ? ",secure_boot:true" : ""}`;
    ({ uuid: this.uuid } = await this.call("POST", "/v1/nodes", {
      ...ACCESS[scheme],
      name: this.name,
      driver_info,
      inspect_interface: "agent",
      disable_power_off: false,
      properties: { capabilities, cpu_arch: "x86_64" },
      ...more,
    }));
    await this.call("GET", `/v1/ports?node_uuid=${this.uuid}&fields=node_uuid,uuid,address`);
    await this.call("POST", "/v1/ports", { node_uuid: this.uuid, address: this.mac, pxe_enabled: true });
  }

  configure({ kernel, ramdisk }) {
    return this.update({
      "driver_info/deploy_kernel": kernel,
      "driver_info/deploy_ramdisk": ramdisk,
      "driver_info/deploy_iso": null,
      "driver_info/kernel_append_params": "%default% metal3=1",
      automated_clean: true,
    });
  }

  async inspect() {
    const before = await this.rackwire.request("GET", `/v1/nodes/${this.uuid}/inventory`, undefined, {
      version,
    });
    if (before.status !== 404) throw new Error(`The inventory answered ${before.status}`);
    await this.move("inspect");
    await this.node("GET", "/bios?detail=true");
    await this.node("GET", "/firmware");
    return this.node("GET", "/inventory");
  }

  /** Throws unless the boot and deploy interfaces are then valid. */
  async setUp(image, deploy_interface) {
    const info = {
      ...NO_IMAGE,
      capabilities: this.secureBoot ? { secure_boot: "true" } : {},
      root_device: { name: "s== /dev/sda" },
      ...image,
    };
    await this.update({
      instance_uuid: this.uid,
      ...Object.fromEntries(Object.entries(info).map(([key, value]) => [`instance_info/${key}`, value])),
      ...((deploy_interface || (await this.node()).deploy_interface !== "direct") && { deploy_interface }),
      "driver_info/force_persistent_boot_device": "Default",
    });
    const { boot, deploy } = await this.node("GET", "/validate");
    if (!boot.result || !deploy.result)
      throw new Error(`host validation error: ${boot.reason}; ${deploy.reason}`);
  }

  async provision({ image, liveIso, method }) {
    await this.call("GET", "/v1/nodes?fields=uuid,name,provision_state,boot_interface");
    await this.setUp(
      liveIso ? { boot_iso: liveIso } : image,
      liveIso ? "ramdisk" : method ? "custom-agent" : null,
    );
    const meta_data = { uuid: this.uid, "metal3-name": this.name, "local-hostname": this.name };
    return this.move("active", {
      configdrive: liveIso ? {} : { meta_data, user_data: "#cloud-config\n" },
      ...(method && { deploy_steps: [{ interface: "deploy", step: method, args: {}, priority: 80 }] }),
    });
  }

  async power(target) {
    await this.node("PUT", "/states/power", { target, ...(target.startsWith("soft") && { timeout: 180 }) });
    return this.rackwire.settled(this.uuid);
  }

  /** As for a host that is detached, or moved to another cluster. */
  async forget() {
    if ((await this.node()).provision_state === "active")
      await this.node("PUT", "/maintenance", { reason: "forcing deletion in baremetal-operator" });
    await this.node("DELETE");
  }
}
