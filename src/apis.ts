import { baremetalApi } from "./baremetal/api.ts";
import type { Api } from "./http/route.ts";
import { htpasswdApi } from "./identity/htpasswd/api.ts";
import { rackwireApi } from "./rackwire/api.ts";

/** Every API of this origin. `GET /` belongs to the first. */
export const apis: [Api, ...Api[]] = [baremetalApi, htpasswdApi, rackwireApi];
