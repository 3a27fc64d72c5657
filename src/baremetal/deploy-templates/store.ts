import { document, json, optionalText, text } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { Resource } from "../../resources/resource.ts";
import { object, string, uuid } from "../conventions/scalars.ts";
import { type DeployStep, deployStep, distinctSteps } from "../conventions/steps-schema.ts";
import { trait } from "../conventions/traits-schema.ts";

export const deployTemplates = new Resource({
  table: "deploy_templates",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    name: text({ input: trait, required: true, unique: true, summary: true }),
    description: optionalText({ input: string(255) }),
    steps: json<DeployStep[]>([], { input: distinctSteps(deployStep), required: true }),
    extra: document({ input: object }),
    /** The unmasked `steps`, sealed; null if masking hid nothing. */
    secrets: optionalText({ internal: true }),
  },
});

/** The templates that an instance's traits ask for. */
export const templatesNamed = (traits: string[]) =>
  deployTemplates.all(isAmong(deployTemplates.table.name, traits));
