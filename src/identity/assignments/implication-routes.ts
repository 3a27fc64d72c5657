/** Roles that come with other roles. */
import { sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { ApiError, notFound } from "../../errors.ts";
import { type Call, empty, json, type Method, type Route } from "../../http/route.ts";
import { listed, missing } from "../conventions/view.ts";
import { type Role, roles } from "../directory/store.ts";
import { changeIdentity } from "../tokens/revocation.ts";
import { revoke, roleSubject } from "../tokens/store.ts";
import { implications, imply } from "./store.ts";

async function readRules(call: Call) {
  const [all, pairs] = await call.db.read(roles.all(), {
    statement: sql`select prior_id, implied_id from ${implications}`,
    decode: (rows) => new Set(rows.map((row) => `${row.prior_id} ${row.implied_id}`)),
  });
  return {
    all,
    impliedBy: (prior: Role) => all.filter((role) => pairs.has(`${prior.uuid} ${role.uuid}`)),
    named(parameter: string): Role {
      const role = all.find(({ uuid }) => uuid === call.param(parameter));
      if (!role) throw missing("role", call.param(parameter));
      return role;
    },
  };
}

async function readPair(call: Call, mustHold: boolean) {
  const rules = await readRules(call);
  const [prior, implied] = [rules.named("id"), rules.named("implied")];
  if (mustHold && !rules.impliedBy(prior).includes(implied)) {
    throw notFound(`The role ${prior.name} does not imply ${implied.name}.`);
  }
  return { prior, implied };
}

const brief = (call: Call, { uuid, name }: Role) => ({
  id: uuid,
  name,
  links: { self: `${call.base}/v3/roles/${uuid}` },
});

const inference = (call: Call, prior: Role, implied: Role | Role[]) => ({
  prior_role: brief(call, prior),
  implies: Array.isArray(implied) ? implied.map((role) => brief(call, role)) : brief(call, implied),
});

const answer = (call: Call, prior: Role, implied: Role | Role[], status = 200) =>
  json({ role_inference: inference(call, prior, implied), links: { self: call.url.href } }, status);

const entry = (event: string, prior: Role, implied: Role): Entry => ({
  type: `identity.implied_role.${event}`,
  resourceId: prior.uuid,
  payload: { prior: prior.name, implied: implied.name },
});

const route = (
  method: Method,
  path: string,
  rule: string,
  handle: (call: Call) => Promise<Response>,
): Route => ({
  method,
  path: `/v3${path}`,
  policy: `identity:${rule}`,
  handle,
});

const ONE = "/roles/:id/implies/:implied";

export const implicationRoutes: Route[] = [
  route("GET", "/role_inferences", "list_role_inference_rules", async (call) => {
    const { all, impliedBy } = await readRules(call);
    const priors = all.filter((role) => impliedBy(role).length > 0);
    return listed(
      call,
      "role_inferences",
      priors.map((role) => inference(call, role, impliedBy(role))),
    );
  }),
  route("GET", "/roles/:id/implies", "list_implied_roles", async (call) => {
    const { named, impliedBy } = await readRules(call);
    return answer(call, named("id"), impliedBy(named("id")));
  }),
  route("GET", ONE, "get_implied_role", async (call) => {
    const { prior, implied } = await readPair(call, true);
    return call.request.method === "HEAD" ? empty(204) : answer(call, prior, implied);
  }),
  route("PUT", ONE, "create_implied_role", (call) =>
    changeIdentity(call, async () => {
      const { prior, implied } = await readPair(call, false);
      if (implied.name === "admin") throw new ApiError(403, "No role can imply admin.");
      const entries = [entry("created", prior, implied)];
      return { writes: [imply(prior, implied)], entries, result: answer(call, prior, implied, 201) };
    }),
  ),
  route("DELETE", ONE, "delete_implied_role", (call) =>
    changeIdentity(call, async () => {
      const { prior, implied } = await readPair(call, true);
      const writes = [
        roles.unchanged(prior),
        sql`delete from ${implications} where (prior_id, implied_id) = ${[prior.uuid, implied.uuid]}`,
        ...revoke(roleSubject(prior.name)),
      ];
      return { writes, entries: [entry("deleted", prior, implied)], result: empty(204) };
    }),
  ),
];
