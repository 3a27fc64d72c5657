import type { Importer } from "../../imports/interface.ts";

export const ironicImporter: Importer = { cause: "an import from Ironic", kinds: {} };
