import { ownErrorBody } from "../http/own-errors.ts";
import type { Api } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";

export const epochApi: Api = { roots: [], routes: [], rules: defineRules([]), errorBody: ownErrorBody };
