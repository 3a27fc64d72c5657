import { baremetalApi } from "./baremetal/api.ts";
import { clusterApi } from "./cluster/api.ts";
import type { Api } from "./http/route.ts";
import { identityApi } from "./identity/api.ts";
import { htpasswdApi } from "./identity/htpasswd/api.ts";
import { networkApi } from "./network/api.ts";
import { rackwireApi } from "./rackwire/api.ts";

const others: [Api, ...Api[]] = [baremetalApi, networkApi, clusterApi, htpasswdApi, rackwireApi];

/** Every API of this origin. `GET /` belongs to the first. Identity's catalogue follows from the others. */
export const apis: [Api, ...Api[]] = [...others, identityApi(others)];
