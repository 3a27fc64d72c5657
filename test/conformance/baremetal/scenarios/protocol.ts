/** Every operation at the versions that matter, and the rules that they all share. */
import { type Scenario, shapeOf } from "../../differential/dialect.ts";
import { operations } from "../operations.ts";
import { ODD_VALUES, versionsAround } from "./variety.ts";

const LATEST = 115;
const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

const nested = (depth: number): unknown => (depth === 0 ? 1 : { a: nested(depth - 1) });

export const protocolScenarios: Record<string, Scenario> = {
  async "operations across versions"(session) {
    for (const { line, since, body } of operations) {
      for (const version of [...versionsAround(since), session.random.between(since, LATEST), "latest"]) {
        await session.send(line, body, version);
        if (!line.startsWith("GET") || line.includes("lookup")) session.forget();
      }
    }
  },

  async "operations on what does not exist"(session) {
    for (const { line, body } of operations.filter(({ line }) => line.includes("/$"))) {
      await session.send(line.replace(/\/\$\w+/, "/$$$$uuid"), body);
    }
  },

  async "operations with odd arguments"(session) {
    for (const { line, body } of operations) {
      await session.send(`${line}${line.includes("?") ? "&" : "?"}unknown=1`, body);
      if (line.startsWith("GET")) continue;
      session.forget();
      if (typeof body !== "object" || Array.isArray(body) || !line.includes("/$")) continue;
      const fields = Object.keys({ ...body }).flatMap((field) =>
        [undefined, ...session.random.some(ODD_VALUES, 3)].map((value) => ({ ...body, [field]: value })),
      );
      for (const odd of [undefined, [], { ...body, unknown: 1 }, ...fields]) await session.send(line, odd);
      session.forget();
    }
  },

  async "methods that a path lacks"(session) {
    const known = new Set(operations.map(({ line }) => shapeOf(line)));
    for (const path of new Set(operations.map(({ line }) => line.replace(/^\w+ |\?.*/g, "")))) {
      const lacking = METHODS.map((method) => `${method} ${path}`).filter(
        (line) => !known.has(shapeOf(line)),
      );
      for (const line of session.random.some(lacking, 2))
        await session.send(line, line.startsWith("GET") ? undefined : {});
    }
  },

  async "version negotiation"(session) {
    for (let version = 1; version <= LATEST; version++) await session.send("GET /v1", undefined, version);
    for (const version of [null, "LATEST", "1.0", "1.116", "2.1", "0.9", "1", "1.2.3", "1.x", "", "1.05"]) {
      for (const path of ["/", "/v1/", "/v1/nodes", "/v1/unknown"])
        await session.send(`GET ${path}`, undefined, version);
    }
    for (const shared of [
      "baremetal 1.50",
      "compute 2.1, baremetal latest",
      "compute 2.1",
      "baremetal",
      "baremetal 9.9",
    ]) {
      for (const version of [null, 20])
        await session.send("GET /v1/nodes", undefined, version, { "OpenStack-API-Version": shared });
    }
  },

  async "paths, media types and limits"(session) {
    for (const path of [
      "/v2",
      "/v1/nodes/",
      "/v1/nodes/$node/",
      "/v1/nodes/$node/unknown",
      "/v1/nodes/$node/states.json",
      "/v1/nodes/detail.json",
      "/v1.json",
      "/nodes/$node",
      "/ports/detail",
      "/v1/nodes/validate?node=$node",
    ]) {
      await session.send(`GET ${path}`, undefined, 90);
    }
    await session.send("PUT /v1/nodes/$node/states/unknown", {});
    for (const accept of ["application/json", "*/*", "application/xml", "text/html"]) {
      await session.send("GET /v1/chassis", undefined, "latest", { Accept: accept });
    }
    for (const type of [
      "application/json; charset=utf-8",
      "application/json-patch+json",
      "text/plain",
      "application/xml",
    ]) {
      await session.send("POST /v1/chassis", { uuid: "$$uuid" }, "latest", { "Content-Type": type });
    }
    for (const extra of [nested(24), nested(25), { big: "x".repeat(1_100_000) }]) {
      await session.send("POST /v1/chassis", { uuid: "$$uuid", extra });
    }
  },
};
