import type { GuardedRoute } from "../../http/route.ts";

export const diskRoutes: GuardedRoute[] = [];
