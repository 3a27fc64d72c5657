import { describe, expect, test } from "vitest";
import { readBmc } from "../../../../src/baremetal/drivers/driver-info.ts";
import {
  checkRootDeviceHints,
  readImage,
  requestedBootMode,
} from "../../../../src/baremetal/drivers/instance-info.ts";

const SHA256 = "a".repeat(64);
const image_source = "https://images.example/os.qcow2";

describe("driver_info", () => {
  test.each([
    [
      "redfish",
      { redfish_address: "bmc.example" },
      { address: "https://bmc.example", verify: true, authType: "auto" },
    ],
    [
      "redfish",
      { redfish_address: "2001:db8::7", redfish_verify_ca: "False" },
      { address: "https://[2001:db8::7]", verify: false },
    ],
    [
      "redfish",
      { redfish_address: "http://b:8000/redfish/v1/", redfish_verify_ca: "/ca.pem" },
      { address: "http://b:8000", verify: { caFile: "/ca.pem" } },
    ],
    [
      "ipmi",
      { ipmi_address: "b", ipmi_port: "6230", ipmi_password: 1234, ipmi_username: "" },
      { port: 6230, password: "1234", username: undefined },
    ],
    ["ipmi", { ipmi_address: "b", ipmi_protocol_version: 1.5 }, { version: "1.5", port: 623 }],
  ])("%s reads %j", (driver, info, bmc) => {
    expect(readBmc(driver, info)).toMatchObject(bmc);
  });

  test.each([
    ["redfish", {}, "driver_info.redfish_address"],
    ["redfish", { redfish_address: "https://root:hunter2@bmc" }, "no credentials"],
    ["redfish", { redfish_address: "b", redfish_password: ["hunter2"] }, "redfish_password"],
    ["redfish", { redfish_address: "b", redfish_tls_ciphers: "ALL" }, "not supported"],
    ["ipmi", { ipmi_address: "-f /etc/shadow" }, "ipmi_address"],
    ["ipmi", { ipmi_address: "b", ipmi_hex_kg_key: "hunter2" }, "hex digits"],
    ["ipmi", { ipmi_address: "b", ipmi_bridging: "single" }, "ipmi_target_channel"],
  ])("%s refuses %j, and quotes no secret", (driver, info, message) => {
    expect(() => readBmc(driver, info)).toThrow(message);
    expect(() => readBmc(driver, info)).not.toThrow("hunter2");
  });
});

describe("instance_info", () => {
  test.each([
    [{ image_checksum: SHA256.toUpperCase() }, { algorithm: "sha256", value: SHA256 }],
    [{ image_checksum: `sha256:${SHA256}` }, { algorithm: "sha256", value: SHA256 }],
    [{ image_checksum: "b".repeat(32) }, { algorithm: "md5", value: "b".repeat(32) }],
    [{ image_checksum: "https://images.example/SUMS" }, { url: "https://images.example/SUMS" }],
    [
      { image_os_hash_algo: "sha256", image_os_hash_value: SHA256 },
      { algorithm: "sha256", value: SHA256 },
    ],
    [{ image_source: "file:///srv/os.raw" }, undefined],
    [{ image_source: "file:///srv/os.raw", swap_mb: "0", ephemeral_gb: 0 }, undefined],
  ])("%j gives its checksum", (info, checksum) => {
    expect(readImage({ image_source, ...info }).checksum).toEqual(checksum);
  });

  test.each([
    [{}, "needs image_checksum"],
    [{ image_checksum: SHA256, swap_mb: 1024 }, "swap_mb: only whole-disk"],
    [{ image_checksum: SHA256, ephemeral_gb: "10" }, "ephemeral_gb: only whole-disk"],
    [{ image_checksum: "abc" }, "digest in hex"],
    [{ image_os_hash_algo: "sha512", image_os_hash_value: SHA256 }, "sha512"],
    [{ image_source: crypto.randomUUID(), image_checksum: SHA256 }, "Glance"],
    [{ image_checksum: SHA256, kernel: image_source }, "whole-disk"],
  ])("%j is refused", (info, message) => {
    expect(() => readImage({ image_source, ...info })).toThrow(message);
  });

  test.each([
    [{}, {}, undefined],
    [{}, { capabilities: "cpu_vt:true, boot_mode:BIOS" }, "bios"],
    [{ capabilities: '{"boot_mode": "uefi"}' }, {}, "uefi"],
    [{ capabilities: { boot_mode: "uefi" } }, { capabilities: "boot_mode:uefi" }, "uefi"],
  ])("%j with properties %j asks for boot mode %s", (instance_info, properties, mode) => {
    expect(requestedBootMode({ instance_info, properties })).toBe(mode);
  });

  test("a boot mode that the machine lacks, and an unknown root device hint, are refused", () => {
    const properties = { capabilities: "boot_mode:bios", root_device: { colour: "red" } };
    expect(() => requestedBootMode({ instance_info: { deploy_boot_mode: "uefi" }, properties })).toThrow(
      "says bios",
    );
    expect(() => checkRootDeviceHints({ instance_info: {}, properties })).toThrow("colour");
  });
});
