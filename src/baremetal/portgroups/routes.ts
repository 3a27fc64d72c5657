import { collectionRoutes } from "../conventions/collection-routes.ts";
import { portgroupCollection } from "./rules.ts";

export const portgroupRoutes = collectionRoutes(portgroupCollection);
