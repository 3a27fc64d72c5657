import type { Importer } from "../../imports/interface.ts";

export const neutronImporter: Importer = { cause: "an import from Neutron", kinds: {} };
