/** A module that `rackwire serve` loads beside the Worker. It gives the Worker its `DB`. */
import { env } from "cloudflare:workers";
import { databaseBinding } from "./database-binding.ts";
import type { LocalDatabase } from "./database-object.ts";

export { LocalDatabase } from "./database-object.ts";

// `cli/serve/database.ts` binds it.
const objects = Reflect.get(env, "LOCAL_DATABASE") as DurableObjectNamespace<LocalDatabase>;

Object.assign(env, { DB: databaseBinding(() => objects.getByName("DB")) });
