import * as v from "valibot";
import { document, flag, json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { logicalName, object, string, uuid } from "../conventions/scalars.ts";
import { distinctSteps, type RunbookStep, runbookStep } from "../conventions/steps-schema.ts";

export const RUNBOOK_TRAITS_SINCE = 112;

export const runbooks = new Resource({
  table: "runbooks",
  key: "uuid",
  fields: {
    uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
    name: text({ input: logicalName, required: true, unique: true, summary: true }),
    description: optionalText({ input: string(255), since: RUNBOOK_TRAITS_SINCE }),
    /** As they were given. They run by their `order`. */
    steps: json<RunbookStep[]>([], { input: distinctSteps(runbookStep), required: true }),
    traits: json<string[]>([], { since: RUNBOOK_TRAITS_SINCE }),
    disable_ramdisk: flag(false, { input: v.boolean() }),
    public: flag(false, { input: v.boolean(), policy: "baremetal:runbook:update:public" }),
    owner: optionalText({ input: string(255), index: "sparse", policy: "baremetal:runbook:update:owner" }),
    extra: document({ input: object }),
    /** The unmasked `steps`, sealed; null if masking hid nothing. */
    secrets: optionalText({ internal: true }),
  },
});

export type Runbook = RowOf<typeof runbooks>;
