/** The parts of Redfish's documents that the bridge reads. BMCs omit, null or mistype any field. */
import * as v from "valibot";

const lenient = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);
const text = lenient(v.string());
const texts = lenient(v.array(v.string()));
const link = v.object({ "@odata.id": v.string() });

export const serviceRoot = v.object({
  Systems: lenient(link),
  Links: lenient(v.object({ Sessions: lenient(link) })),
});

export const session = v.object({ "@odata.id": text });

export const collection = v.object({ Members: v.array(link) });

export const system = v.object({
  "@odata.etag": text,
  "@Redfish.Settings": lenient(v.object({ SettingsObject: link })),
  Manufacturer: text,
  PowerState: text,
  Boot: lenient(
    v.object({
      BootSourceOverrideTarget: text,
      BootSourceOverrideEnabled: text,
      BootSourceOverrideMode: text,
      "BootSourceOverrideTarget@Redfish.AllowableValues": texts,
      "BootSourceOverrideEnabled@Redfish.AllowableValues": texts,
    }),
  ),
  Actions: lenient(
    v.object({
      "#ComputerSystem.Reset": lenient(
        v.object({ target: text, "ResetType@Redfish.AllowableValues": texts }),
      ),
    }),
  ),
});

const message = v.object({ Message: text, MessageId: text, Resolution: text });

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
