/** The OpenAPI description of nodes' routes. */
import { BOOT_DEVICES, BOOT_MODES } from "../../bridges/protocol/bmc.ts";
import { INDICATOR_STATES, MEDIA_TYPES } from "../../bridges/protocol/redfish-commands.ts";
import { inputOf } from "../../openapi/conversion.ts";
import { accepted, created, done, type Operations, ok, webSocket } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { biosSettings } from "../bios/store.ts";
import {
  creationOf,
  fieldsQuery,
  inBody,
  inQuery,
  link,
  links,
  listQuery,
  location,
  pageOf,
  patchOf,
  shownAs,
  since,
} from "../conventions/description.ts";
import { INTERFACE_NAMES } from "../drivers/hardware-types.ts";
import { firmwareComponents } from "../firmware/store.ts";
import { history } from "../history/store.ts";
import { attachment } from "../management/operation-routes.ts";
import { bootDeviceArguments } from "../management/routes.ts";
import { choiceOfNic, vifId } from "../networking/routes.ts";
import { configDriveParts } from "../provision/config-drive.ts";
import { POWER_TARGETS } from "../provision/power.ts";
import { powerArguments, provisionArguments, STATE_FIELDS } from "../provision/routes.ts";
import { STATES } from "../provision/state-machine.ts";
import { VERB_NAMES } from "../provision/verbs.ts";
import { raidConfig } from "../raid/config-schema.ts";
import { traitList } from "../traits/requests.ts";
import { nodeFilters } from "./list-routes.ts";
import { maintenanceArguments, updateArguments } from "./routes.ts";
import { nodes } from "./store.ts";
import { SUBRESOURCES } from "./view.ts";

const NODE = "/v1/nodes/:node";

function shownNode(): s.Schema {
  const state = s.orNull(s.named("ProvisionState", s.among(STATES)));
  const step = s.named("RunningStep", {
    ...s.some({ interface: s.text, step: s.text, priority: s.integer, args: s.dictionary }),
    description: "Empty while no such step runs.",
    additionalProperties: true,
  });
  return shownAs("Node", nodes, {
    ...s.each("provision_state target_provision_state", state),
    ...s.each("power_state target_power_state", s.orNull(s.among(["power on", "power off"]))),
    ...s.each("clean_step deploy_step service_step", step),
    boot_mode: s.orNull(s.among(BOOT_MODES)),
    ...Object.fromEntries(SUBRESOURCES.map((each) => [each.name, since(each.since, links)])),
  });
}

function catalogue(): Operations {
  const node = shownNode();
  const query = listQuery(nodes, { filters: nodeFilters([]) });
  const lists = (path: string, whose: string) => ({
    [`GET ${path}`]: ok(`List ${whose}nodes`, pageOf("nodes", node), { query }),
    [`GET ${path}/detail`]: ok(`List ${whose}nodes in detail`, pageOf("nodes", node), {
      query: s.without(query, "detail", "fields"),
    }),
  });
  const parent_node = since(nodes.fields.parent_node.since, s.noted("A name or UUID.", s.orNull(s.text)));
  const states = Object.entries(node.properties ?? {}).filter(([name]) => STATE_FIELDS.test(name));
  return {
    ...lists("/v1/nodes", ""),
    ...lists("/v1/chassis/:chassis/nodes", "a chassis's "),
    "POST /v1/nodes": created("Create a node", node, {
      body: creationOf("Node", nodes, { parent_node }),
      ...location,
    }),
    [`GET ${NODE}`]: ok("Show a node", node, { query: fieldsQuery() }),
    [`PATCH ${NODE}`]: ok("Update a node", node, {
      query: inQuery(updateArguments),
      body: patchOf("Node", nodes),
    }),
    [`DELETE ${NODE}`]: done("Delete a node"),
    [`GET ${NODE}/states`]: ok(
      "Show a node's states",
      s.named("NodeStates", s.some(Object.fromEntries(states))),
    ),
    [`GET ${NODE}/children`]: ok("List a node's children", s.object({ children: s.texts, links: link })),
    [`PUT ${NODE}/maintenance`]: accepted("Start a node's maintenance", {
      body: inBody(maintenanceArguments),
    }),
    [`DELETE ${NODE}/maintenance`]: accepted("End a node's maintenance"),
    ...traitOperations(NODE, "node"),
  };
}

export const traitOperations = (path: string, noun: string): Operations => ({
  [`GET ${path}/traits`]: ok(`List a ${noun}'s traits`, s.object({ traits: s.texts })),
  [`PUT ${path}/traits`]: done(`Replace a ${noun}'s traits`, { body: inputOf(traitList) }),
  [`DELETE ${path}/traits`]: done(`Clear a ${noun}'s traits`),
  [`PUT ${path}/traits/:trait`]: done(`Add a ${noun}'s trait`, location),
  [`DELETE ${path}/traits/:trait`]: done(`Remove a ${noun}'s trait`),
});

function states(): Operations {
  const setting = (what: string, body: s.Schema) => accepted(`Set a node's ${what}`, { body, ...location });
  const drive = s.either(s.text, inputOf(configDriveParts.entries.configdrive), s.nothing);
  const consoleInfo = s.orNull(s.some({ type: s.among(["serial", "vnc"]), url: s.text }));
  const console = ok(
    "Show a node's console",
    s.object({ console_enabled: s.flag, console_info: consoleInfo }),
  );
  return {
    [`PUT ${NODE}/states/provision`]: setting(
      "provision state",
      s.extended(inBody(provisionArguments), { target: s.among(VERB_NAMES) }, { configdrive: drive }),
    ),
    [`PUT ${NODE}/states/power`]: setting(
      "power state",
      s.extended(inBody(powerArguments), { target: s.among(POWER_TARGETS) }),
    ),
    [`PUT ${NODE}/states/boot_mode`]: setting("boot mode", s.object({ target: s.among(BOOT_MODES) })),
    [`PUT ${NODE}/states/secure_boot`]: setting("secure boot", s.object({ target: s.flag })),
    [`PUT ${NODE}/states/console`]: setting("console state", s.object({ enabled: s.flag })),
    [`PUT ${NODE}/states/raid`]: done("Set a node's target RAID configuration", {
      description: "An empty object clears it.",
      body: { ...inputOf(raidConfig), required: [] },
    }),
    [`GET ${NODE}/states/console`]: console,
    "GET /v1/nodes/states/console/:node": { ...console, spelling: "NodeLast" },
    [`GET ${NODE}/states/console/stream`]: webSocket("Open a node's serial console"),
  };
}

function management(): Operations {
  const [DEVICE, LIGHTS] = [`${NODE}/management/boot_device`, `${NODE}/management/indicators`];
  const verdict = s.named("Verdict", s.object({ result: s.flag }, { reason: s.text }));
  const indicator = s.object({ name: s.text, component: s.text, readonly: s.flag, states: s.texts, links });
  const showState = ok("Show a node's indicator", s.object({ state: s.text }));
  const setState = done("Set a node's indicator", { body: s.object({ state: s.among(INDICATOR_STATES) }) });
  const medium = s.object({ media_types: s.texts, inserted: s.flag, image: s.orNull(s.text) });
  return {
    [`GET ${NODE}/validate`]: ok(
      "Validate a node",
      s.object(
        s.each(
          INTERFACE_NAMES.filter((name) => name !== "vendor"),
          verdict,
        ),
      ),
    ),
    [`GET ${DEVICE}`]: ok(
      "Show a node's boot device",
      s.object({ boot_device: s.orNull(s.text), persistent: s.orNull(s.flag) }),
    ),
    [`GET ${DEVICE}/supported`]: ok(
      "List a node's boot devices",
      s.object({ supported_boot_devices: s.list(s.among(BOOT_DEVICES)) }),
    ),
    [`PUT ${DEVICE}`]: done("Set a node's boot device", { body: inBody(bootDeviceArguments, "boot_device") }),
    [`PUT ${NODE}/management/inject_nmi`]: done("Inject an NMI"),
    [`GET ${LIGHTS}`]: ok(
      "List a node's indicators",
      s.object({ indicators: s.list(s.named("Indicator", indicator)) }),
    ),
    [`GET ${LIGHTS}/:indicator`]: showState,
    [`PUT ${LIGHTS}/:indicator`]: setState,
    [`GET ${LIGHTS}/:component/:indicator`]: { ...showState, spelling: "ByComponent" },
    [`PUT ${LIGHTS}/:component/:indicator`]: { ...setState, spelling: "ByComponent" },
    [`GET ${NODE}/vmedia`]: ok("List a node's virtual media", s.list(s.named("VirtualMedium", medium))),
    [`POST ${NODE}/vmedia`]: done("Attach virtual media", { body: inputOf(attachment) }),
    [`DELETE ${NODE}/vmedia`]: done("Detach virtual media", {
      query: s.some({
        device_types: s.noted(`Of ${MEDIA_TYPES.join(", ")}, with commas between them.`, s.text),
      }),
    }),
    [`GET ${NODE}/vifs`]: ok("List a node's VIFs", s.object({ vifs: s.list(s.object({ id: s.text })) })),
    [`POST ${NODE}/vifs`]: done("Attach a VIF", {
      body: s.extended(inputOf(choiceOfNic), { id: inputOf(vifId) }),
    }),
    [`DELETE ${NODE}/vifs/:vif`]: done("Detach a VIF"),
  };
}

function records(): Operations {
  const setting = shownAs("BiosSetting", biosSettings);
  const event = s.without(shownAs("HistoryEvent", history), "updated_at");
  const component = s.without(shownAs("FirmwareComponent", firmwareComponents), "links");
  const chosen = { detail: s.flag, fields: s.noted("With commas between them.", s.text) };
  return {
    [`GET ${NODE}/bios`]: ok("List a node's BIOS settings", s.object({ bios: s.list(setting) }), {
      query: s.some(s.mapValues(chosen, (each) => since(biosSettings.fields.attribute_type.since, each))),
    }),
    [`GET ${NODE}/bios/:setting`]: ok(
      "Show a node's BIOS setting",
      s.noted("Under its name.", s.map(setting)),
    ),
    [`GET ${NODE}/firmware`]: ok("List a node's firmware", s.object({ firmware: s.list(component) }), {
      query: s.some(chosen),
    }),
    [`GET ${NODE}/history`]: ok("List a node's history", pageOf("history", event), {
      query: s.without(listQuery(history), "fields"),
    }),
    [`GET ${NODE}/history/:event`]: ok("Show a node's history event", event),
    [`GET ${NODE}/inventory`]: ok(
      "Show a node's inventory",
      s.object({
        inventory: s.noted("As the ramdisk or the BMC reported it.", s.dictionary),
        plugin_data: s.dictionary,
      }),
    ),
  };
}

export const nodeOperations = (): Operations => ({
  ...catalogue(),
  ...states(),
  ...management(),
  ...records(),
});
