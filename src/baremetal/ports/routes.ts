import { collectionRoutes } from "../conventions/collection-routes.ts";
import { portCollection } from "./rules.ts";

export const portRoutes = collectionRoutes(portCollection);
