import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { clusterOf, creation } from "../../../support/cluster.ts";
import { textIn, useOsHosts } from "../../../support/os-hosts.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const IMAGE = "a cloud image".padEnd(4096, "\0");
const DIGEST = createHash("sha256").update(IMAGE).digest("hex");
const UUID = expect.stringMatching(/^[\da-f-]{36}$/);

const debian = {
  ganeti_api_version: "15\n20\n",
  "variants.list": "# Suites\nstable\ntesting\n",
  "parameters.list":
    "mirror Where packages come from\nroot-password\tFor root\ntoken Used once\nfail A script",
  verify: '[ "$1" = parameters ]; [ "$OSP_MIRROR" != nowhere ] || { echo "no such mirror" >&2; exit 3; }',
  create: `[ "$OSP_FAIL" != create ] || { echo "tried $OSP_ROOT_PASSWORD and $OSP_TOKEN" >/dev/stderr; exit 1; }
    printf '%s\\0' "$OS_VARIANT for $INSTANCE_NAME" | dd of="$DISK_0_PATH" conv=notrunc status=none`,
  rename: '[ "$OSP_FAIL" != rename ]',
};
const everywhere = {
  debian,
  ancient: { ganeti_api_version: "10\n", verify: null, "parameters.list": null },
  broken: { export: null },
};

const server = createServer((request, response) =>
  response.end(request.url === "/SHA256SUMS" ? `${DIGEST} *disk.raw\n` : IMAGE),
);
const served = (name = "") => `http://127.0.0.1:${server.address().port}/${name}`;
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void server.close());

const rackwire = useRackwire(["--no-bridge"]);
const { hosts, images } = useOsHosts(rackwire, { one: { ...everywhere, rare: {} }, two: everywhere }, () => [
  served(),
]);
const [one] = hosts;
const { get, job, run, failure, create } = clusterOf(rackwire);

const at = (name, action) => `/2/instances/${name}/${action}`;
const onOne = (os_type, more = {}) => ({
  os_type,
  disk_template: "file",
  disks: [{ size: 4 }],
  pnode: "one",
  ...more,
});
const refusal = async (more) => (await failure("POST", "/2/instances", creation("refused", more))).message;
const installedOn = (name) => textIn(one.disksOf(name)[0]);
const logOf = ({ oplog }) =>
  oplog
    .flat()
    .map((line) => line[3])
    .join("\n");

describe("an OS definition", () => {
  test("is listed by its variants if it works on every node, and is neither hidden nor blacklisted", async () => {
    expect(await get("/2/os")).toEqual(["ancient", "cloud-image", "debian+stable", "debian+testing", "noop"]);
    await run("PUT", "/2/modify", { hidden_os: [["add", "noop"]], blacklisted_os: [["add", "ancient"]] });
    expect(await get("/2/os")).toEqual(["cloud-image", "debian+stable", "debian+testing"]);
    expect(await refusal(onOne("ancient"))).toContain("not allowed for installation");
    await run("PUT", "/2/modify", { blacklisted_os: [["remove", "ancient"]] });
  });

  test("creates an instance, in the environment that Ganeti gives and no other", async () => {
    const network = { network_name: "lan", network: "10.5.0.0/24", gateway: "10.5.0.1", tags: ["blue"] };
    await run("POST", "/2/networks", network);
    await run("PUT", "/2/networks/lan/connect", {
      group_name: "default",
      network_mode: "bridged",
      network_link: "br5",
    });
    await run("PUT", "/2/modify", { osparams: { debian: { mirror: "of the cluster" } } });
    await create(
      "web",
      onOne("debian+testing", {
        disks: [{ size: 4 }, { size: 8, mode: "ro", name: "data" }],
        nics: [{ network: "lan", ip: "10.5.0.9", mac: "aa:00:00:00:00:01", name: "front" }],
        beparams: { maxmem: 256, minmem: 128, vcpus: 2 },
        osparams_private: { "root-password": "private words" },
        osparams_secret: { token: "secret words" },
        debug_level: 1,
      }),
    );
    const [first, second] = one.disksOf("web");
    expect(textIn(first)).toBe("testing for web");
    const core = {
      OS_API_VERSION: "20",
      OS_NAME: "debian",
      OS_VARIANT: "testing",
      OSP_MIRROR: "of the cluster",
      OSP_ROOT_PASSWORD: "private words",
      OSP_TOKEN: "secret words",
      PATH: "/sbin:/bin:/usr/sbin:/usr/bin",
    };
    expect(one.environmentOf("debian", "verify")).toEqual({ ...core, DEBUG_LEVEL: "0" });
    expect(one.environmentOf("debian", "create")).toEqual({
      ...core,
      DEBUG_LEVEL: "1",
      HYPERVISOR: "fake",
      INSTANCE_NAME: "web",
      INSTANCE_OS: "debian+testing",
      INSTANCE_UUID: UUID,
      INSTANCE_CTIME: expect.stringMatching(/^\d{10}(\.\d+)?$/),
      INSTANCE_MTIME: expect.stringMatching(/^\d{10}(\.\d+)?$/),
      INSTANCE_PRIMARY_NODE: UUID,
      INSTANCE_SECONDARY_NODES: "",
      INSTANCE_BE_always_failover: "False",
      INSTANCE_BE_auto_balance: "True",
      INSTANCE_BE_maxmem: "256",
      INSTANCE_BE_minmem: "128",
      INSTANCE_BE_spindle_use: "1",
      INSTANCE_BE_vcpus: "2",
      INSTANCE_HV_migration_mode: "live",
      DISK_COUNT: "2",
      DISK_0_ACCESS: "rw",
      DISK_0_BACKEND_TYPE: "file:loop",
      DISK_0_PATH: first,
      DISK_0_SIZE: "4",
      DISK_0_UUID: UUID,
      DISK_1_ACCESS: "ro",
      DISK_1_BACKEND_TYPE: "file:loop",
      DISK_1_NAME: "data",
      DISK_1_PATH: second,
      DISK_1_SIZE: "8",
      DISK_1_UUID: UUID,
      NIC_COUNT: "1",
      NIC_0_BRIDGE: "br5",
      NIC_0_IP: "10.5.0.9",
      NIC_0_LINK: "br5",
      NIC_0_MAC: "aa:00:00:00:00:01",
      NIC_0_MODE: "bridged",
      NIC_0_NAME: "front",
      NIC_0_NETWORK_GATEWAY: "10.5.0.1",
      NIC_0_NETWORK_NAME: "lan",
      NIC_0_NETWORK_SUBNET: "10.5.0.0/24",
      NIC_0_NETWORK_TAGS: "blue",
      NIC_0_NETWORK_UUID: UUID,
      NIC_0_UUID: UUID,
    });
  });

  test("of the first API version has no variants and no verify script", async () => {
    await create("old", onOne("ancient", { osparams: { any: 1 } }));
    expect(one.environmentOf("ancient", "create")).toMatchObject({
      OS_API_VERSION: "10",
      OS_VARIANT: "",
      OSP_ANY: "1",
    });
  });

  test.for([
    [onOne("debian"), "must include a variant"],
    [onOne("debian+sid"), "does not support variant 'sid'"],
    [onOne("ancient+x"), "does not support variants"],
    [onOne("debian+stable", { osparams: { colour: "red" } }), "not supported by the OS debian: colour"],
    [onOne("debian+stable", { osparams: { mirror: "nowhere" } }), "exit code 3), output: no such mirror"],
    [
      onOne("debian+stable", { osparams: { token: "a" }, osparams_secret: { token: "b" } }),
      "multiple values",
    ],
    [onOne("debian+stable", { osparams: { "A=b": "c" } }), "Invalid name of an OS parameter"],
    [onOne("broken"), "File 'export' under path"],
    [onOne("rare", { pnode: "two" }), "on node two: Directory for OS rare not found"],
    [onOne("../../two/os/ancient"), "not found in search path"],
  ])("refuses %j", async ([more, message]) => {
    expect(await refusal(more)).toContain(message);
    expect(existsSync(one.path("files", "refused"))).toBe(false);
  });

  test("takes any variant by force, and runs no script with no_install", async () => {
    await create("forced", onOne("debian+sid", { force_variant: true }));
    await create("bare", onOne("debian+stable", { no_install: true }));
    expect([installedOn("forced"), installedOn("bare")]).toEqual(["sid for forced", ""]);
  });

  test("gets a parameter as text, whatever a shell would make of it", async () => {
    const mirror = `$(touch ${one.path("ran")}); \`touch ${one.path("ran")}\` '"\n--help`;
    await create("quoted", onOne("debian+stable", { osparams: { mirror } }));
    expect([one.environmentOf("debian", "create").OSP_MIRROR, existsSync(one.path("ran"))]).toEqual([
      mirror,
      false,
    ]);
  });

  test("whose create script fails leaves nothing, and its output shows no hidden parameter", async () => {
    const hidden = {
      osparams_private: { "root-password": "private words" },
      osparams_secret: { token: "secret words" },
    };
    expect(await refusal(onOne("debian+stable", { osparams: { fail: "create" }, ...hidden }))).toMatch(
      /Could not add os for instance refused on node one.*\ntried <redacted> and <redacted>$/s,
    );
    expect(existsSync(one.path("files", "refused"))).toBe(false);
    const told = [
      await get("/2/jobs?bulk=1"),
      await rackwire.changes(),
      one.traces,
      rackwire.process.output(),
    ];
    expect(JSON.stringify(told)).not.toMatch(/(private|secret) words/);
  });
});

describe("reinstalling", () => {
  const summaries = ({ summary }) => summary.map((each) => each.replace(/\(.*/, ""));

  test("stops, installs with the new OS and parameters, and starts. A secret parameter is gone by then", async () => {
    const done = await job("POST", at("web", "reinstall"), {
      os: "debian+stable",
      osparams: { mirror: "near" },
    });
    expect([done.status, summaries(done)]).toEqual([
      "success",
      ["INSTANCE_SHUTDOWN", "INSTANCE_REINSTALL", "INSTANCE_STARTUP"],
    ]);
    expect(installedOn("web")).toBe("stable for web");
    const environment = one.environmentOf("debian", "create");
    expect(environment).toMatchObject({
      INSTANCE_REINSTALL: "1",
      OSP_MIRROR: "near",
      OSP_ROOT_PASSWORD: "private words",
    });
    expect(environment).not.toHaveProperty("OSP_TOKEN");
  });

  test("takes the old query form", async () => {
    const done = await job("POST", at("web", "reinstall?os=debian%2Btesting&nostartup=1"));
    expect([summaries(done), installedOn("web")]).toEqual([
      ["INSTANCE_SHUTDOWN", "INSTANCE_REINSTALL"],
      "testing for web",
    ]);
    expect((await rackwire.request("POST", at("web", "reinstall?os=noop"), { start: false })).status).toBe(
      400,
    );
  });

  test("changes nothing in a dry run, or with an OS that is not there", async () => {
    await run("POST", at("forced", "reinstall?dry-run=1"), { os: "debian+stable" });
    const { opstatus } = await job("POST", at("forced", "reinstall"), { os: "missing" });
    expect([opstatus, installedOn("forced")]).toEqual([["success", "error", "error"], "sid for forced"]);
  });
});

describe("renaming", () => {
  test("moves the files, and tells the OS both names", async () => {
    expect(await run("PUT", at("web", "rename"), { new_name: "WWW" })).toBe("www");
    expect([installedOn("www"), existsSync(one.path("files", "web"))]).toEqual(["testing for web", false]);
    expect(one.environmentOf("debian", "rename")).toMatchObject({
      OLD_INSTANCE_NAME: "web",
      INSTANCE_NAME: "www",
      DISK_0_PATH: one.disksOf("www")[0],
    });
    await run("PUT", at("www", "startup"));
  });

  test.for([
    ["www", "other", "cannot rename"],
    ["forced", "www", "already in the cluster"],
    ["forced", "../up", "../up"],
  ])("%s to %s is refused", async ([name, new_name, message]) => {
    expect((await failure("PUT", at(name, "rename"), { new_name })).message).toContain(message);
  });

  test("holds when the script fails, with a warning", async () => {
    await create("stubborn", onOne("debian+stable", { osparams: { fail: "rename" }, start: false }));
    const done = await job("PUT", at("stubborn", "rename"), { new_name: "pliant" });
    expect([done.status, installedOn("pliant")]).toEqual(["success", "stable for stubborn"]);
    expect(logOf(done)).toContain("but the instance has been renamed");
  });
});

describe("a cloud image", () => {
  const fromServer = () => ({ image_url: served("disk.raw"), image_checksum: DIGEST });
  const cloud = (osparams, more = {}) =>
    onOne("cloud-image", { osparams: { ...fromServer(), ...osparams }, ...more });
  const lastSeed = () => one.sent("guests.start").at(-1).guest.seed;
  const lastNetwork = () => parse(lastSeed()["network-config"]).ethernets;

  test("is written to the first disk, and cloud-init gets its name, keys and user data", async () => {
    const user_data = "#cloud-config\npackages:\n  - nginx\n";
    const ssh_keys = "ssh-ed25519 AAAA jack\r\n\n# old\nssh-rsa BBBB jill\n";
    await create(
      "cloudy",
      cloud({ ssh_keys, vendor_data: "#!/bin/sh" }, { osparams_private: { user_data } }),
    );
    expect([installedOn("cloudy"), statSync(one.disksOf("cloudy")[0]).size]).toEqual([
      "a cloud image",
      4 * 2 ** 20,
    ]);
    expect(lastSeed()).toMatchObject({ "user-data": user_data, "vendor-data": "#!/bin/sh" });
    expect(parse(lastSeed()["meta-data"])).toEqual({
      "instance-id": UUID,
      "local-hostname": "cloudy",
      "public-keys": ["ssh-ed25519 AAAA jack", "ssh-rsa BBBB jill"],
    });
    expect(one.traces).not.toContain("nginx");
  });

  test("gets a static address on a Ganeti network or a subnet with no DHCP, and DHCP elsewhere", async () => {
    for (const [name, subnet] of Object.entries({
      leased: { cidr: "10.6.0.0/24" },
      manual: {
        cidr: "10.7.0.0/24",
        enable_dhcp: false,
        host_routes: [{ destination: "10.8.0.0/16", nexthop: "10.7.0.2" }],
      },
    })) {
      const { network } = await rackwire.ok("POST", "/v2.0/networks", {
        network: { name, mtu: 1400, project_id: "tenant" },
      });
      await rackwire.ok("POST", "/v2.0/subnets", {
        subnet: { project_id: "tenant", network_id: network.id, ip_version: 4, ...subnet },
      });
    }
    const nics = [
      { network: "lan", ip: "10.5.0.20", mac: "aa:00:00:00:00:02" },
      { network: "leased" },
      { network: "manual", ip: "10.7.0.20" },
      {},
    ];
    await create("wired", cloud({ nameservers: "10.5.0.2, 10.5.0.3" }, { nics }));
    expect(lastNetwork()).toMatchObject({
      eth0: {
        match: { macaddress: "aa:00:00:00:00:02" },
        addresses: ["10.5.0.20/24"],
        routes: [{ to: "0.0.0.0/0", via: "10.5.0.1" }],
        nameservers: { addresses: ["10.5.0.2", "10.5.0.3"] },
      },
      eth1: { dhcp4: true, mtu: 1400, addresses: [] },
      eth2: { dhcp4: false, addresses: ["10.7.0.20/24"], routes: [{ to: "10.8.0.0/16", via: "10.7.0.2" }] },
      eth3: { dhcp4: true },
    });
  });

  test("has new parameters from its next start, and a new disk after a reinstall", async () => {
    writeFileSync(one.disksOf("wired")[0], "the last tenant's", { flag: "r+" });
    await run("PUT", at("wired", "modify"), { osparams: { network_config: "version: 1" } });
    await run("POST", at("wired", "reinstall"));
    expect([lastSeed()["network-config"], installedOn("wired")]).toEqual(["version: 1", "a cloud image"]);
  });

  test("has the variants that the cluster gives parameters to", async () => {
    const small = { ...fromServer(), image_checksum: served("SHA256SUMS") };
    await run("PUT", "/2/modify", { osparams: { "cloud-image+small": small } });
    expect(await get("/2/os")).toContain("cloud-image+small");
    await create("variant", onOne("cloud-image+small"));
    expect(installedOn("variant")).toBe("a cloud image");
    expect(await refusal(onOne("cloud-image+large"))).toContain("variant");
  });

  test("is refused unless it is allowed, whole, and fits", async () => {
    writeFileSync(join(images, "large.raw"), Buffer.alloc(5 * 2 ** 20, 1));
    writeFileSync(one.path("private.raw"), IMAGE);
    const local = (image_url) => onOne("cloud-image", { osparams: { image_url } });
    for (const [more, message] of [
      [onOne("cloud-image"), "needs the parameter image_url"],
      [local(served("disk.raw")), "needs the parameter image_checksum"],
      [cloud({ image_checksum: "0".repeat(64) }), "checksum"],
      [cloud({ nameservers: "ns1" }), "must be IP addresses"],
      [cloud({}, { osparams_secret: { user_data: "x" } }), "private but not secret"],
      [local(join(images, "large.raw")), "does not fit"],
      [local(one.path("private.raw")), "image_sources"],
      [local(`${images}/../one/private.raw`), "image_sources"],
      [onOne(null, { osparams: { "os-image": one.path("private.raw") } }), "image_sources"],
    ])
      expect(await refusal(more)).toContain(message);
    expect(existsSync(one.path("files", "refused"))).toBe(false);
  });

  test("Ganeti's os-image is written with no OS and no checksum", async () => {
    writeFileSync(join(images, "plain.raw"), IMAGE);
    await create("imaged", onOne(null, { osparams: { "os-image": join(images, "plain.raw") } }));
    expect(readFileSync(one.disksOf("imaged")[0], "utf8").slice(0, IMAGE.length)).toBe(IMAGE);
    expect(lastSeed()).toBeUndefined();
  });
});
