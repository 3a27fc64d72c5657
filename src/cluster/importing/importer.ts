import type { Importer } from "../../imports/interface.ts";

export const ganetiImporter: Importer = { cause: "an import from Ganeti", kinds: {} };
