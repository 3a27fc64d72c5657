/** The OpenAPI description of the routes that are neither a node's own nor a plain collection's. */
import type { Route } from "../http/route.ts";
import { inputOf } from "../openapi/conversion.ts";
import { accepted, answering, created, done, type Operations, ok, refused } from "../openapi/operation.ts";
import * as s from "../openapi/shapes.ts";
import { BACKFILL_SINCE } from "./allocations/routes.ts";
import { allocations } from "./allocations/store.ts";
import { conductors } from "./conductors/routes.ts";
import { describeCollection } from "./conventions/collection-description.ts";
import {
  creationOf,
  fieldsQuery,
  inBody,
  inQuery,
  links,
  listQuery,
  location,
  pageOf,
  patchOf,
  shownAs,
  since,
} from "./conventions/description.ts";
import { parentArgument } from "./conventions/node-children.ts";
import { INTERFACE_NAMES } from "./drivers/hardware-types.ts";
import { driverListArguments } from "./drivers/routes.ts";
import { posted } from "./inspection/callback.ts";
import { events } from "./networking/routes.ts";
import { traitOperations } from "./nodes/described-routes.ts";
import { logicalDiskProperties } from "./raid/config-schema.ts";
import { heartbeatArguments, lookupArguments } from "./ramdisk/routes.ts";
import { runbookCollection } from "./runbooks/rules.ts";
import { METHODS } from "./vendor/routes.ts";

function versionOperations(routes: Route[]): Operations {
  const version = s.named("Version", s.object({ ...s.each("id status min_version version", s.text), links }));
  const collections = s.each(
    routes.flatMap(({ path }) => path.split("/")[2] ?? []),
    links,
  );
  const media_types = s.object(s.each("base type", s.text));
  return {
    "GET /": ok(
      "List versions",
      s.object({
        ...s.each("name description", s.text),
        default_version: version,
        versions: s.list(version),
      }),
    ),
    "GET /v1": ok("Show the version", s.object({ id: s.text, links, media_types, version }, collections)),
  };
}

function allocationOperations(): Operations {
  const allocation = shownAs("Allocation", allocations, {
    state: s.among(["allocating", "active", "error"]),
  });
  const node = since(
    BACKFILL_SINCE,
    s.noted("A node that is already deployed, to record as allocated.", s.orNull(s.text)),
  );
  const ONE = "/v1/allocations/:allocation";
  return {
    "GET /v1/allocations": ok("List allocations", pageOf("allocations", allocation), {
      query: listQuery(allocations, { filters: { node: parentArgument }, detailSince: false }),
    }),
    "POST /v1/allocations": created("Create an allocation", allocation, {
      body: creationOf("Allocation", allocations, { node }),
      ...location,
    }),
    [`GET ${ONE}`]: ok("Show an allocation", allocation, { query: fieldsQuery() }),
    [`PATCH ${ONE}`]: ok("Update an allocation", allocation, { body: patchOf("Allocation", allocations) }),
    [`DELETE ${ONE}`]: done("Delete an allocation"),
    "GET /v1/nodes/:node/allocation": ok("Show a node's allocation", allocation, { query: fieldsQuery() }),
    "DELETE /v1/nodes/:node/allocation": done("Delete a node's allocation"),
  };
}

function driverOperations(): Operations {
  const interfaces = INTERFACE_NAMES.flatMap((name) => [
    [`default_${name}_interface`, s.text],
    [`enabled_${name}_interfaces`, s.texts],
  ]);
  const fields = { name: s.text, hosts: s.texts, type: s.text, properties: links };
  const driver = s.named("Driver", s.object({ links }, { ...fields, ...Object.fromEntries(interfaces) }));
  const conductor = shownAs("Conductor", conductors);
  return {
    "GET /v1/drivers": ok("List drivers", s.object({ drivers: s.list(driver) }), {
      query: inQuery(driverListArguments),
    }),
    "GET /v1/drivers/:driver": ok("Show a driver", driver, {
      query: inQuery({ fields: driverListArguments.fields }),
    }),
    "GET /v1/drivers/:driver/properties": ok(
      "List a driver's properties",
      s.noted("What each key of `driver_info` means.", s.map(s.text)),
    ),
    "GET /v1/drivers/:driver/raid/logical_disk_properties": ok(
      "List a driver's logical disk properties",
      s.object(s.each(Object.keys(logicalDiskProperties), s.text)),
    ),
    "GET /v1/conductors": ok("List conductors", pageOf("conductors", conductor), {
      query: listQuery(conductors),
    }),
    "GET /v1/conductors/:hostname": ok("Show a conductor", conductor, { query: fieldsQuery() }),
  };
}

function vendorOperations(): Operations {
  const [NODE, DRIVER] = ["/v1/nodes/:node/vendor_passthru", "/v1/drivers/:driver/vendor_passthru"];
  const flags = s.each("async attach require_exclusive_lock", s.flag);
  const methods = s.map(
    s.named("VendorMethod", s.object({ http_methods: s.texts, description: s.text, ...flags })),
  );
  const query = s.object({ method: s.text }, { id: s.text });
  const operations: Operations = {
    [`GET ${NODE}/methods`]: ok("List a node's vendor methods", methods),
    [`GET ${DRIVER}/methods`]: ok("List a driver's vendor methods", methods),
  };
  for (const method of METHODS) {
    operations[`${method} ${NODE}`] = {
      summary: `Call a node's vendor method by ${method}`,
      description: "The method decides what the bodies hold. One that is `async` answers 202.",
      query,
      ...(method !== "GET" && { body: s.dictionary }),
      answers: { 200: s.anything, 202: null },
    };
    operations[`${method} ${DRIVER}`] = {
      ...refused(`Call a driver's vendor method by ${method}`, "No driver has such a method."),
      query,
    };
  }
  return operations;
}

function ramdiskOperations(): Operations {
  const lookup = s.named(
    "Lookup",
    s.object({
      node: s.object({
        uuid: s.text,
        ...s.each("properties instance_info driver_internal_info", s.dictionary),
      }),
      config: s.object({
        heartbeat_timeout: s.integer,
        agent_token: s.orNull(s.text),
        agent_token_required: s.flag,
        permitted_image_formats: s.texts,
      }),
    }),
  );
  const beat = inBody(heartbeatArguments, "callback_url", "agent_token");
  return {
    "GET /v1/lookup": ok("Look up a node", lookup, { query: inQuery(lookupArguments) }),
    "POST /v1/heartbeat/:node": accepted("Send a heartbeat", { body: s.without(beat, "node_ident") }),
    "POST /v1/heartbeat": accepted("Send a heartbeat", {
      body: s.extended(beat, { node_ident: s.text }),
      spelling: "NodeInBody",
    }),
    "POST /v1/continue_inspection": answering(202)(
      "Continue an inspection",
      s.either(lookup, s.object({ uuid: s.text })),
      {
        description: "A request that names no version and no node is answered with only the node's UUID.",
        query: inQuery({ node_uuid: lookupArguments.node_uuid }),
        body: inputOf(posted),
      },
    ),
  };
}

export function otherOperations(routes: Route[]): Operations {
  const RUNBOOK = "/v1/runbooks/:runbook";
  const patch = describeCollection(runbookCollection).update();
  const volumeLinks = s.named("VolumeLinks", s.object(s.each("links connectors targets", links)));
  const shard = s.named("Shard", s.object({ name: s.text, count: s.integer }));
  return {
    ...versionOperations(routes),
    ...allocationOperations(),
    ...driverOperations(),
    ...vendorOperations(),
    ...ramdiskOperations(),
    ...traitOperations(RUNBOOK, "runbook"),
    [`PATCH ${RUNBOOK}/owner`]: {
      ...patch,
      summary: "Update a runbook's owner",
      description: "Only `/owner` can be patched here.",
    },
    [`PATCH ${RUNBOOK}/public`]: {
      ...patch,
      summary: "Update a runbook's visibility",
      description: "Only `/public` can be patched here.",
    },
    "GET /v1/shards": ok("List shards", s.object({ shards: s.list(shard) })),
    "GET /v1/volume": ok("Show the volume links", volumeLinks),
    "GET /v1/nodes/:node/volume": ok("Show a node's volume links", volumeLinks),
    "POST /v1/events": done("Post network events", { body: inputOf(events) }),
    "DELETE /v1/inspection_rules": done("Delete all inspection rules"),
  };
}
