/** How a part of the simulated BMC declares its resources. */
import * as v from "valibot";
import type { Chassis } from "./chassis.ts";
import type { Call, Reply } from "./loopback-server.ts";
import { collection } from "./redfish-documents.ts";
import { invalidBody, redfishError } from "./redfish-errors.ts";
import type { HasQuirk } from "./redfish-quirks.ts";
import type { BmcState } from "./redfish-state.ts";

export interface Bmc {
  name: string;
  macs: string[];
  chassis: Chassis;
  state: BmcState;
  has: HasQuirk;
  /** What quirks keep count of. */
  passing: {
    powerChanged?: boolean;
    cdTarget?: string;
    lagging?: { image: string; inserts: number } | undefined;
    silentFor: number;
    requests: number;
  };
}

type Write = (call: Call) => Reply | Promise<Reply>;

export interface Endpoint {
  /** Undefined stands for 404. */
  GET?(): object | undefined | Promise<object | undefined>;
  /** A task's monitor answers 202 until the task has ended. */
  processing?: boolean;
  PATCH?: Write;
  POST?: Write;
  DELETE?: Write;
}

export type Endpoints = Record<string, Endpoint>;

export const DONE: Reply = { status: 204 };

/** A write whose body fits a schema. Without a reply of its own, it answers 204. */
export function taking<Body>(
  schema: v.GenericSchema<unknown, Body>,
  // biome-ignore lint/suspicious/noConfusingVoidType: most writes return nothing
  write: (body: Body) => Reply | void | Promise<Reply | void>,
): Write {
  return async ({ json }) => {
    if (json === undefined) return redfishError("MalformedJSON", "The body is not JSON.");
    const parsed = v.safeParse(schema, json);
    return parsed.success ? ((await write(parsed.output)) ?? DONE) : invalidBody(parsed.issues);
  };
}

export function withoutParameters({ has }: Bmc, write: () => Reply | Promise<Reply>): Write {
  return ({ json }) =>
    has("empty-body-required") && json === undefined
      ? redfishError("MalformedJSON", "A body is required.")
      : write();
}

/** A collection at `path`, and its members by their ids. */
export function listed(path: string, type: string, members: Endpoints, own: Endpoint = {}): Endpoints {
  const byPath = Object.fromEntries(Object.entries(members).map(([id, each]) => [`${path}/${id}`, each]));
  return { [path]: { GET: () => collection(path, type, Object.keys(byPath)), ...own }, ...byPath };
}

export const lightState = v.picklist(["Lit", "Blinking", "Off"]);

/** A resource whose only writable part is its light. */
export function withLight({ state }: Bmc, path: string, document: object): Endpoint {
  return {
    GET: () => ({ ...document, IndicatorLED: state.lights[path] ?? "Off" }),
    PATCH: taking(v.strictObject({ IndicatorLED: lightState }), ({ IndicatorLED }) => {
      state.lights[path] = IndicatorLED;
    }),
  };
}
