/** The parts of Redfish's documents that the bridge reads. BMCs omit, null or mistype any field. */
import * as v from "valibot";

export const lenient = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.fallback(v.optional(schema), undefined);
export const text = lenient(v.string());
export const texts = lenient(v.array(v.string()));
export const number = lenient(v.number());
export const flag = lenient(v.boolean());
export const part = <Entries extends v.ObjectEntries>(entries: Entries) => lenient(v.object(entries));
const path = v.pipe(
  v.object({ "@odata.id": v.string() }),
  v.transform((each) => each["@odata.id"]),
);
/** A link is read as its path. */
export const link = lenient(path);
export const links = lenient(v.array(path));
export const action = part({ target: text });
export const status = part({ State: text, Health: text });
export const tagged = { "@odata.etag": text };
/** Where changes go that wait for a restart. */
export const settings = part({ SettingsObject: link, SupportedApplyTimes: texts });
export const indicator = { IndicatorLED: text, LocationIndicatorActive: flag };

export const serviceRoot = v.object({
  Systems: link,
  Managers: link,
  Registries: link,
  Tasks: link,
  UpdateService: link,
  EventService: link,
  Links: part({ Sessions: link }),
});

export const session = v.object({ "@odata.id": text });

export const collection = v.object({ Members: v.array(path), "Members@odata.nextLink": text });

export const system = v.object({
  ...tagged,
  ...indicator,
  "@Redfish.Settings": settings,
  Id: text,
  UUID: text,
  Manufacturer: text,
  Model: text,
  SerialNumber: text,
  SKU: text,
  BiosVersion: text,
  PowerState: text,
  Status: status,
  Boot: part({
    BootSourceOverrideTarget: text,
    BootSourceOverrideEnabled: text,
    BootSourceOverrideMode: text,
    HttpBootUri: lenient(v.nullable(v.string())),
    "BootSourceOverrideTarget@Redfish.AllowableValues": texts,
    "BootSourceOverrideEnabled@Redfish.AllowableValues": texts,
  }),
  BootProgress: part({ LastState: text }),
  MemorySummary: part({ TotalSystemMemoryGiB: number }),
  ProcessorSummary: part({ Count: number, LogicalProcessorCount: number, Model: text }),
  Bios: link,
  SecureBoot: link,
  Processors: link,
  EthernetInterfaces: link,
  Storage: link,
  SimpleStorage: link,
  VirtualMedia: link,
  Links: part({ ManagedBy: links, Managers: links, Chassis: links }),
  Actions: part({
    "#ComputerSystem.Reset": part({ target: text, "ResetType@Redfish.AllowableValues": texts }),
  }),
});

export const manager = v.object({
  ...tagged,
  Model: text,
  FirmwareVersion: text,
  DateTime: text,
  VirtualMedia: link,
});

export const chassis = v.object({ ...tagged, ...indicator, Id: text, UUID: text, NetworkAdapters: link });

export const message = v.object({
  Message: text,
  MessageId: text,
  MessageArgs: texts,
  RelatedProperties: texts,
  Resolution: text,
});

export const errorBody = v.object({
  error: v.object({
    code: text,
    message: text,
    "@Message.ExtendedInfo": lenient(v.union([v.array(message), message])),
  }),
});

export type System = v.InferOutput<typeof system>;

export function parseDocument<Output>(schema: v.GenericSchema<unknown, Output>, json: string) {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), json);
  return parsed.success ? parsed.output : undefined;
}
