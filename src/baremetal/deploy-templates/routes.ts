import { unowned } from "../conventions/collection.ts";
import { collectionRoutes } from "../conventions/collection-routes.ts";
import { maskedSteps } from "../conventions/masking.ts";
import { deployTemplates } from "./store.ts";

const names = {
  resource: deployTemplates,
  path: "deploy_templates",
  noun: "Deploy template",
  subject: "deploytemplate",
  policy: "baremetal:deploy_template",
};

export const deployTemplateRoutes = collectionRoutes({
  ...names,
  custody: unowned(names),
  since: 55,
  refusesEarlyWrites: true,

  reveal: async ({ env }, row) => ({ ...row, steps: await maskedSteps.reveal(env, row) }),
  async save({ call, row }) {
    Object.assign(row, await maskedSteps.conceal(call.env, row, row.steps));
  },

  view(_call, template, shown) {
    // Upstream accepts a description, but drops it. So clients do not expect the key.
    if (template.description === null) delete shown.description;
  },
});
