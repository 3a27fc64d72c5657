/** The attribute registry, which says what each BIOS setting may be. */
import * as v from "valibot";
import type { ReportedBiosSetting } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import { lastSegment, type RedfishMachine } from "./machine.ts";
import { flag, lenient, number, part, text } from "./resources.ts";

type Entry = Omit<ReportedBiosSetting, "name" | "value">;

const registryFile = v.object({
  Id: text,
  Registry: text,
  Location: lenient(v.array(v.object({ Language: text, Uri: text }))),
});

const attribute = v.object({
  AttributeName: text,
  Type: text,
  Value: lenient(v.array(v.object({ ValueName: text, ValueDisplayName: text }))),
  LowerBound: number,
  UpperBound: number,
  MinLength: number,
  MaxLength: number,
  ReadOnly: flag,
  ResetRequired: flag,
  IsSystemUniqueProperty: flag,
});

const registry = v.object({ RegistryEntries: part({ Attributes: lenient(v.array(attribute)) }) });

/** Empty if the BMC gives none that can be read: the settings are of use without it. */
export async function readRegistry(
  machine: RedfishMachine,
  id: string | undefined,
): Promise<Map<string, Entry>> {
  const attributes = await (id ? attributesOf(machine, id) : Promise.resolve([])).catch((error) => {
    if (!(error instanceof CommandFailure) || error.kind === "unreachable") throw error;
    return [];
  });
  return new Map(
    attributes.map((each) => [
      each.AttributeName ?? "",
      {
        type: each.Type,
        allowed: each.Value?.flatMap(
          ({ ValueName, ValueDisplayName }) => ValueName ?? ValueDisplayName ?? [],
        ),
        lowerBound: each.LowerBound,
        upperBound: each.UpperBound,
        minLength: each.MinLength,
        maxLength: each.MaxLength,
        readOnly: each.ReadOnly,
        resetRequired: each.ResetRequired,
        unique: each.IsSystemUniqueProperty,
      },
    ]),
  );
}

async function attributesOf(machine: RedfishMachine, id: string) {
  // Vendors write the version in several ways, or leave it out, so only the name before it is compared.
  const isIt = (name: string | undefined) => name?.split(".")[0] === id.split(".")[0];
  const paths = await machine.memberPaths((await machine.root()).Registries);
  const likely = paths.filter((path) => isIt(lastSegment(path)));
  const files = await machine.followAll(likely.length > 0 ? likely : paths, registryFile);
  const fitting = files
    .map(({ document }) => document)
    .filter(({ Id, Registry }) => isIt(Id) || isIt(Registry));
  const file = fitting.find(({ Id, Registry }) => Id === id || Registry === id) ?? fitting[0];
  // `PublicationUri` is on the internet, where the bridge does not go.
  const local = file?.Location?.filter(({ Uri }) => Uri) ?? [];
  const location = local.find(({ Language }) => Language?.startsWith("en")) ?? local[0];
  return (await machine.follow(location?.Uri, registry))?.document.RegistryEntries?.Attributes ?? [];
}
