import { backupApi } from "./backup/api.ts";
import { baremetalApi } from "./baremetal/api.ts";
import { clusterApi } from "./cluster/api.ts";
import { consoleApi } from "./console/api.ts";
import { epochApi } from "./epoch/api.ts";
import { eventsApi } from "./events/api.ts";
import type { Api } from "./http/route.ts";
import { identityApi } from "./identity/api.ts";
import { htpasswdApi } from "./identity/htpasswd/api.ts";
import { importsApi } from "./imports/api.ts";
import { metricsApi } from "./metrics/api.ts";
import { networkApi } from "./network/api.ts";
import { openapiApi } from "./openapi/api.ts";
import { rackwireApi } from "./rackwire/api.ts";
import { webhooksApi } from "./webhooks/api.ts";

const others: [Api, ...Api[]] = [
  baremetalApi,
  networkApi,
  clusterApi,
  htpasswdApi,
  eventsApi,
  webhooksApi,
  metricsApi,
  openapiApi,
  consoleApi,
  epochApi,
  backupApi,
  importsApi,
  rackwireApi,
];

/** Every API of this origin. `GET /` belongs to the first. Identity's catalogue follows from the others. */
export const apis: [Api, ...Api[]] = [...others, identityApi(others)];
