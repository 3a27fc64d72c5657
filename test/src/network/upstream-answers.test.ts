/** Answers of the real Neutron that Rackwire once got wrong. `npm run differential network` finds such cases. */
import { beforeAll, expect, it } from "vitest";
import { Server } from "../../conformance/differential/server.ts";
import { Session } from "../../conformance/differential/session.ts";
import { createCallers, headersFor, projectsOf } from "../../conformance/network/callers.ts";
import { play } from "../../conformance/network/scenarios/script.ts";
import { vocabularyOf } from "../../conformance/network/vocabulary.ts";
import { Random } from "../../conformance/random.ts";
import { ADMIN_PASSWORD, useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();
let callers;
beforeAll(async () => {
  callers = await createCallers(rackwire.url, ADMIN_PASSWORD);
});

function lastAnswer(steps) {
  const server = new Server(rackwire.url, headersFor(callers, "rackwire"));
  const transport = async (request) => ({ ...(await server.send(request)), agreed: true });
  const random = new Random(expect.getState().currentTestName);
  return play(new Session(transport, vocabularyOf(projectsOf(callers)), random), steps);
}

const TAGS = "networks/$network/tags";
const SUBNET = { network_id: "$network", ip_version: 4, cidr: "10.0.0.0/24" };
const FORWARDING = { internal_port_id: "$port", internal_ip_address: "10.1.0.9", protocol: "tcp" };
const FORBIDDEN = "403 PolicyNotAuthorized";

it.each([
  ["reading another project's tags", FORBIDDEN, `other GET ${TAGS}`],
  ["tagging another project's network", FORBIDDEN, `other PUT ${TAGS}/red`],
  ["tags that are no list", "400 InvalidInput", [`PUT ${TAGS}`, { tags: "red" }]],
  ["a tag that is too long", "400 InvalidInput", `PUT ${TAGS}/${"x".repeat(256)}`],
  [
    "too many tags",
    "400 BadRequest",
    [`PUT ${TAGS}`, { tags: Array.from({ length: 51 }, (_, n) => `${n}`) }],
  ],
  ["a subnet on another project's network", FORBIDDEN, ["other POST subnets", SUBNET]],
  [
    "a segment on another project's network",
    FORBIDDEN,
    ["other POST segments", { network_id: "$network", network_type: "geneve" }],
  ],
  [
    "a forwarding on another project's floating IP",
    FORBIDDEN,
    ["other POST floatingips/$floatingIp/port_forwardings", FORWARDING],
  ],
  ["another project's IP availability", "404 HTTPNotFound", "other GET network-ip-availabilities/$network"],
  ["another project's quota details", "403 AdminRequired", "other GET quotas/$member/details"],
  [
    "DHCP on a subnet that the metadata port may not use",
    "400 InvalidInput",
    ["POST subnets", { ...SUBNET, service_types: ["compute:nova"] }],
  ],
  [
    "a VLAN range with no physical network",
    "400 BadRequest",
    ["admin POST network-segment-ranges", { network_type: "vlan", minimum: 5, maximum: 6 }],
  ],
  [
    "a router of a disabled flavor with no provider",
    "404 FlavorServiceProfileBindingNotFound",
    ["admin PUT flavors/$flavor", { enabled: false }],
    ["POST routers", { flavor_id: "$flavor" }],
  ],
])("refuses %s with %s", async (_, refusal, ...steps) => {
  const { status, body } = await lastAnswer(steps);
  expect(`${status} ${body.NeutronError?.type}`).toBe(refusal);
});

it.each([
  [
    "adding tags answers with those that were sent",
    { tags: ["red"] },
    `PUT ${TAGS}/blue`,
    [`POST ${TAGS}`, { tags: ["red"] }],
  ],
  ...Object.entries({
    subnets: "$subnet",
    subnetpools: "$pool",
    address_scopes: "$scope",
    segments: "$segment",
    network_segment_ranges: "$range",
    rbac_policies: "$rbac",
  }).map(([plural, id]) => [
    `a list of ${plural} passes over an unknown marker`,
    { [plural]: [{}] },
    `admin GET ${plural}?id=${id}&limit=5&marker=$missing`,
  ]),
  [
    "a default range of tunnels has no description and an empty physical network",
    { network_segment_ranges: [{ description: null, physical_network: "" }] },
    "admin GET network-segment-ranges?network_type=vxlan",
  ],
])("%s", async (_, body, ...steps) => {
  expect((await lastAnswer(steps)).body).toMatchObject(body);
});
