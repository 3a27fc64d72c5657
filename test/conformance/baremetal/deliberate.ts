/** Where Rackwire means to answer differently. docs/compatibility.md explains each, under the same id. */
import { operationOf } from "../differential/dialect.ts";
import {
  all,
  any,
  asking,
  before,
  bothText,
  type Matcher,
  place,
  rackwireHas,
  statuses,
  upstreamHas,
} from "../differential/matchers.ts";
import { type Answer, at, parseOrKeep } from "../differential/server.ts";
import { operations } from "./operations.ts";

const faultOf = ({ body }: Answer) => at(parseOrKeep(String(at(body, "error_message"))), "faultstring");
const says =
  (server: "upstream" | "rackwire", message: RegExp): Matcher =>
  ({ answers }) =>
    message.test(String(faultOf(answers[server])));

const onlyRackwireRefuses = (message: RegExp) => all(statuses("20.", "4.."), says("rackwire", message));
const onlyUpstreamRefuses = (message: RegExp) => all(statuses("4..", "20."), says("upstream", message));
const upstreamCrashes = (message: RegExp) => all(statuses("500", "20."), says("upstream", message));

/** The provision scenarios write what a node was asked to do into its description. */
const outcomeOf = (request: RegExp): Matcher =>
  all(place(/^body\.(\w+_state|\w+_step\.\w+|last_error)$/), ({ answers }) =>
    request.test(String(at(answers.rackwire.body, "description"))),
  );

const routerError: Matcher = ({ answers }) =>
  answers.upstream.status >= 400 && faultOf(answers.upstream) === undefined;
const noOperation: Matcher = ({ request }) => operationOf(operations, request) === undefined;

const samePage: Matcher = ({ upstream, rackwire }) => {
  const [theirs, ours] = [upstream, rackwire].map((link) => new URLSearchParams(String(link).split("?")[1]));
  return ["limit", "marker"].every(
    (name) => theirs?.has(name) && theirs.getAll(name).at(-1) === ours?.get(name),
  );
};

const sameSteps: Matcher = ({ answers }) => {
  const [theirs, ours] = [answers.upstream, answers.rackwire].map(({ body }) =>
    [at(body, "steps")]
      .flat()
      .map((step) =>
        ["interface", "step", "priority", "order", "args"]
          .map((key) => JSON.stringify(at(step, key))?.replaceAll('"', ""))
          .join(),
      )
      .sort()
      .join(),
  );
  return theirs === ours;
};

const enabledIn = ({ body }: Answer): string[] =>
  [at(body, "drivers") ?? body].flat().flatMap((driver) =>
    Object.entries(Object(driver))
      .filter(([key]) => key.startsWith("enabled_"))
      .flatMap(([key, names]) => [names].flat().map((name) => `${at(driver, "name")} ${key} ${name}`)),
  );
const PLAIN_ON_DELL = /^idrac \w+ (redfish[\w-]*|noop)$/;
const noOtherInterface: Matcher = ({ answers }) => {
  const theirs = new Set(enabledIn(answers.upstream));
  return enabledIn(answers.rackwire).every((each) => PLAIN_ON_DELL.test(each) || theirs.has(each));
};

const accidents: Record<string, Matcher> = {
  "bad-input": statuses("500", "4.."),
  "no-crash": any(
    all(
      upstreamCrashes(/takes 3 positional|tuple index/),
      asking(/\/indicators\/|^DELETE \/v1\/inspection_rules$/),
    ),
    all(upstreamCrashes(/unexpected keyword argument 'unknown'/), asking(/^GET \/(v1)?\?|\/vendor_passthru/)),
    upstreamCrashes(/'auto_lessee'/),
    all(
      upstreamCrashes(
        /^'(value|conductor_group|address)'$|cannot be None|attribute '(lower|get)'|has no len|IntegrityError|list index/,
      ),
      asking(/^(PATCH|POST)/),
    ),
    all(
      upstreamCrashes(/'Node' has no attribute|association proxy/),
      asking(/fields=(links|conductor|\w+_uuid)|sort_key=node_uuid/),
    ),
    all(upstreamCrashes(/'NoneType' object is not iterable/), asking(/^\w+ \/v1\/inspection_rules/)),
  ),
  "wrong-method": any(
    all(
      statuses("...", "405"),
      ({ answers }) => answers.rackwire.headers.has("Allow"),
      any(noOperation, asking(/^(PATCH|DELETE) \S*\/detail\b/)),
    ),
    all(statuses("200|400", "404"), asking(/^GET \/v1\/nodes\/(validate\?|[^/]+\/unknown$)/)),
  ),
  "error-format": all(place(/^error$/), routerError),
  "version-headers": all(
    place(/^header\.x-openstack-ironic/),
    upstreamHas(null),
    any(routerError, asking(/^GET \/$/)),
  ),
  "working-routes": any(
    all(
      statuses("400", "200|404"),
      asking(/^PATCH \/v1\/runbooks\/[^/]+\/(owner|public)/),
      says("upstream", /not of type 'array'/),
    ),
    all(onlyUpstreamRefuses(/not of type 'boolean'/), asking(/\/firmware\?detail=/)),
    all(onlyUpstreamRefuses(/disable_ramdisk is not acceptable/), asking(/"service","runbook"/), before(108)),
    all(
      place(/\.links\.\*\.href$/),
      ({ upstream, rackwire }) => String(upstream).replace("/inspection/", "/inspection_rules/") === rackwire,
    ),
    all(
      asking(/\/vendor_passthru\/methods$/),
      ({ answers }) => JSON.stringify(answers.rackwire.body) === "{}",
      rackwireHas(undefined),
    ),
  ),
  "next-links": all(
    place(/^body\.next$/),
    any(samePage, all(asking(/instance_uuid=/), upstreamHas(undefined))),
  ),
  "version-gates": any(
    all(
      statuses("20.", "406"),
      asking(/^PATCH \/v1\/(nodes\S* \[\{"op":"remove"|port)|^POST \/v1\/portgroups/),
    ),
    all(statuses("200|400", "406"), asking(/^GET \/v1\/(port|allocations|runbooks)\S*\?(fields|sort_key)=/)),
    all(
      place(/^body\.portgroups\.\*\.(mode|properties|physical_network|category|dynamic_portgroup)$/),
      rackwireHas(undefined),
      before(111),
    ),
  ),
  "own-parent": all(statuses("200", "404"), asking(/^GET \/v1\/nodes\/[^/]+\/(volume|history\/[^/]+)$/)),
  defaults: any(
    all(
      asking(/^(PATCH|POST)/),
      place(
        /^body\.(disable_power_off|retired|is_smartnic|mode|phase|public|sensitive|disable_ramdisk|standalone_ports_supported)$/,
      ),
      upstreamHas(null),
    ),
    all(place(/^body\.(protected_reason|retired_reason|owner|mode)$/), upstreamHas("")),
  ),
  "step-lists": all(
    asking(/^(PATCH|POST) \/v1\/(deploy_templates|runbooks)/),
    place(/^body\.steps\./),
    sameSteps,
  ),
  "failed-backfill": all(place(/^body\.allocations$/), ({ upstream, rackwire }) => {
    const kept = [upstream].flat().filter((each) => at(each, "state") !== "error");
    return kept.length === [rackwire].flat().length;
  }),
};

const input: Record<string, Matcher> = {
  "nothing-ignored": any(
    all(statuses("201|406", "400"), says("rackwire", /'(boot_mode|secure_boot)' was unexpected/)),
    all(asking(/reset_interfaces=true/), place(/^body\.raid_interface$/), upstreamHas("fake")),
    outcomeOf(
      /"deploy_steps".*"step":"(unknown|apply_configuration)"|^\{"interface":"bios","step":"unknown"/,
    ),
    all(
      asking(/^GET \/v1\/ports\?\w+=[^&]+&\w+=/),
      place(/^body\.ports$/),
      ({ upstream, rackwire }) => [rackwire].flat().length < [upstream].flat().length,
    ),
    onlyRackwireRefuses(/execute_on_child_nodes is not supported/),
    all(
      asking(/^GET \/v1\/(allocations\?(\S*&)?node|inspection_rules\?(\S*&)?phase)=/),
      any(statuses("200", "400"), place(/^body\.\w+$/)),
    ),
    all(
      asking(/^PATCH \/v1\/inspection_rules/),
      statuses("200|404", "400"),
      says("rackwire", /^Cannot patch/),
    ),
    all(
      asking(/^\w+ \/v1\/deploy_templates.*description/),
      any(place(/^body\.description$/), statuses("400", "200")),
    ),
  ),
  "reserved-steps": any(
    outcomeOf(/"step":"(hold|wait|power_on)"/),
    all(statuses("400", "202"), asking(/"target":"unhold"/)),
  ),
  stricter: any(
    onlyRackwireRefuses(
      /expected at most 255 characters|Unable to apply the requested parent_node|sensitive flag unset/,
    ),
    all(onlyRackwireRefuses(/must be a JSON object/), asking(/ \[\]$/)),
    all(onlyRackwireRefuses(/Missing mandatory parameter/), asking(/:null/)),
    all(onlyRackwireRefuses(/'node_uuid' is a required property/), asking(/"op":"remove"/)),
    all(
      onlyRackwireRefuses(/^Invalid (uuid|name|0\.path):/),
      asking(/^\w+ \/v1\/(allocations|inspection_rules)/),
    ),
    all(
      onlyRackwireRefuses(/invalid field for sorting/),
      asking(/sort_key=(version|health|secure_boot|scope)&/),
    ),
    all(statuses("200|404", "400"), says("rackwire", /^Invalid marker/)),
    all(place(/^body\.\w+$/), asking(/description_contains=%$/)),
  ),
  "more-lenient": any(
    all(onlyUpstreamRefuses(/does not match '\^\(\//), asking(/^PATCH/)),
    all(
      onlyUpstreamRefuses(/invalid name 'None'|network_data: (None|'links')|parent_node 'None'/),
      asking(/^PATCH/),
    ),
    all(
      asking(/^GET \/v1\/runbooks\?project=/),
      any(onlyUpstreamRefuses(/^Invalid project/), all(asking(/=(0|false)$/i), place(/^body\.runbooks$/))),
    ),
    onlyUpstreamRefuses(/'network' is not one of/),
    onlyUpstreamRefuses(/^Field (created_at|updated_at|links) is not a valid field/),
    all(onlyUpstreamRefuses(/invalid field for sorting/), asking(/sort_key=\w+_uuid&/)),
    all(statuses("400|404", "200"), asking(/^GET \S+\/([\dA-F-]{36}|[\da-f]{32})$/)),
  ),
  "empty-values": any(
    all(asking(/[?&](conductor|description_contains|shard)=(%20)?$/), place(/^body\.\w+$/)),
    all(asking(/"parent_node":""/), onlyRackwireRefuses(/^Invalid parent_node/)),
    all(place(/^body\.resource_class$/), upstreamHas(null), rackwireHas("")),
    all(asking(/"bar":(\{\}|\[\])/), onlyUpstreamRefuses(/'bar' not passed/)),
  ),
  "media-types": all(statuses("406", "200"), ({ request }) => request.headers?.Accept !== undefined),
};

const workings: Record<string, Matcher> = {
  wording: any(
    all(place(/\.(last_error|event|event_type|reason|maintenance_reason)$/), bothText),
    all(asking(/\/raid\/logical_disk_properties$/), place(/^body\./), bothText),
    all(asking(/^GET \/(\?|$)/), place(/^body\.description$/)),
    all(asking(/^GET \/v1(\/|\.json)?(\?|$)/), place(/^body\.links$/)),
  ),
  "internal-info": place(/\.driver_internal_info\./),
  "at-once": any(
    all(asking(/^PATCH \/v1\/nodes/), place(/^body\.reservation$/), rackwireHas(null)),
    outcomeOf(/"clean_steps".*"disable_ramdisk":true/),
  ),
  "one-operation": all(onlyRackwireRefuses(/is locked by host/), asking(/\/states\/power /)),
  "updated-at": all(
    place(/\.updated_at$/),
    any(
      asking(/^PATCH/),
      all(asking(/ \/(v1\/)?nodes/), rackwireHas(null)),
      all(asking(/ \/v1\/runbooks/), upstreamHas(null)),
    ),
  ),
  secrets: any(
    all(place(/\.(driver|instance)_info\./), ({ rackwire }) => String(rackwire).includes("******")),
    all(place(/\.instance_info\.(hashed_)?rescue_password$/), upstreamHas("******"), rackwireHas(undefined)),
  ),
  ramdisk: any(
    all(
      asking(/^GET \/v1\/lookup/),
      place(/^body\.(config\.\w+|node\.links)$/),
      any(rackwireHas(undefined), place(/\.permitted_image_formats$/)),
    ),
    onlyUpstreamRefuses(/^Field "agent_\w+" not recognised|^Agent did not transmit a version/),
    onlyRackwireRefuses(/^Unexpected arguments: agent_status/),
    all(onlyRackwireRefuses(/^Invalid callback_url/), asking(/"callback_url":""/)),
  ),
  interfaces: any(
    all(place(/\.enabled_\w+_interfaces/), noOtherInterface),
    all(place(/\.(default_)?console_interface$/), upstreamHas("ipmitool-socat"), rackwireHas("no-console")),
    onlyRackwireRefuses(/interface implementation .* is not supported/),
  ),
  "driver-properties": all(asking(/^GET \/v1\/drivers\/[^/]+\/properties$/), place(/^body\./)),
};

export const deliberate = { ...accidents, ...input, ...workings };
