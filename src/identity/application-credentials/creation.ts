/** A new application credential: in the caller's scope, and with no more than the caller's roles. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { ApiError, invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import { isAmong } from "../../resources/page.ts";
import { randomToken } from "../../secrets/bytes.ts";
import { assignedRoleIds, SYSTEM_ID, withImplied } from "../assignments/store.ts";
import { duplicate, entryFor } from "../conventions/collection.ts";
import { newId, secretText, words } from "../conventions/definition.ts";
import { type Role, roles } from "../directory/store.ts";
import { hashPassword } from "../sign-in/passwords.ts";
import { changeIdentity } from "../tokens/revocation.ts";
import { applicationCredentials } from "./store.ts";

const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?$/;

/** A time with no zone is in UTC. */
function parseTime(text: string): number {
  const [, day, time, zone = "Z"] = TIME.exec(text) ?? [];
  // `Date` would carry 30 February over into March.
  return new Date(`${day}T00:00Z`).toJSON()?.startsWith(`${day}`) ? Date.parse(`${day}T${time}${zone}`) : NaN;
}

const expiry = v.pipe(
  v.string(),
  v.transform(parseTime),
  v.number("expected a time like 2030-01-31T12:00:00"),
  v.check((time) => time > Date.now(), "it is in the past"),
);

export const creationRequest = v.object({
  application_credential: v.strictObject({
    name: words(255),
    description: v.nullish(v.pipe(v.string(), v.maxLength(4096))),
    secret: v.nullish(v.union([v.literal(""), secretText])),
    expires_at: v.nullish(expiry),
    roles: v.nullish(v.array(v.union([v.object({ id: v.string() }), v.object({ name: v.string() })])), []),
    unrestricted: v.nullish(v.boolean(), false),
    access_rules: v.nullish(
      v.pipe(
        v.array(v.unknown()),
        v.empty("access rules are not supported; limit the credential with roles"),
      ),
    ),
    // The SDK repeats it from the path.
    user_id: v.optional(v.string()),
  }),
});

type Wanted = v.InferOutput<typeof creationRequest>["application_credential"];

async function chooseRoles(call: Call, wanted: Wanted["roles"]): Promise<Role[]> {
  const { userId, projectId, credentials } = call.caller;
  const names = credentials === "unrestricted" ? [] : [credentials.roles].flat();
  const assigned = await call.db.get(withImplied(assignedRoleIds(userId, projectId ?? SYSTEM_ID)));
  // The caller may itself be a credential with fewer roles than its user.
  const held = assigned.filter((role) => names.includes(role.name));
  if (held.length === 0)
    throw new ApiError(403, "Sign in to a project or the system to make an application credential.");
  if (wanted.length === 0) return held;

  const ids = wanted.map((one) => {
    const role = held.find(({ uuid, name }) => ("id" in one ? one.id === uuid : one.name === name));
    if (!role) throw invalid(`You do not hold the role ${"id" in one ? one.id : one.name} in this scope.`);
    return role.uuid;
  });
  const chosen = await call.db.get(
    withImplied(sql`select uuid from ${roles.table} where ${isAmong(roles.table.uuid, ids)}`),
  );
  return chosen.filter((role) => names.includes(role.name));
}

export async function createCredential(call: Call, wanted: Wanted) {
  const { userId, projectId } = call.caller;
  if (call.param("user") !== userId || (wanted.user_id ?? userId) !== userId) {
    throw new ApiError(403, "An application credential can be made only by its own user.");
  }
  const secret = wanted.secret || randomToken();
  const secret_hash = await hashPassword(secret);
  return changeIdentity(call, async () => {
    const credential = applicationCredentials.build({
      uuid: newId(),
      name: wanted.name,
      description: wanted.description ?? null,
      user_id: userId,
      project_id: projectId,
      roles: (await chooseRoles(call, wanted.roles)).map(({ uuid, name }) => ({ id: uuid, name })),
      expires_at: wanted.expires_at ?? null,
      unrestricted: wanted.unrestricted,
      secret_hash,
    });
    return {
      writes: [applicationCredentials.insert(credential)],
      entries: [entryFor("application_credential", "created", credential, { user_id: userId })],
      result: { credential, secret },
      onDuplicate: duplicate("credential", credential),
    };
  });
}
