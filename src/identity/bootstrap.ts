/** Makes the first admin, and makes them whole again when `RACKWIRE_ADMIN_RESET` gets a new value. */
import { eq, type SQL } from "drizzle-orm";
import type { Context } from "../context.ts";
import type { Fields } from "../resources/field.ts";
import type { Resource, RowOf } from "../resources/resource.ts";
import { sha256 } from "../secrets/bytes.ts";
import { assign, imply, SYSTEM_ID } from "./assignments/store.ts";
import { unauthorized } from "./caller.ts";
import { DEFAULT_DOMAIN_ID, newId } from "./conventions/definition.ts";
import { domains, isReferenced, projects, roles, users } from "./directory/store.ts";
import { isSeeded, markSeeded, seedOnce } from "./seed-store.ts";
import { hashPassword } from "./sign-in/passwords.ts";
import { currentRevocations } from "./tokens/revocation.ts";
import { revokeUser } from "./tokens/store.ts";

const FIRST_ADMIN = "first admin";
const ADMIN = { name: "admin", domain: { id: DEFAULT_DOMAIN_ID } };

async function planAdmin(context: Context, password: string) {
  const [oldDomain, oldProject, oldUser, oldRoles] = await context.db.read(
    domains.one(eq(domains.table.uuid, DEFAULT_DOMAIN_ID)),
    projects.one(isReferenced(projects, ADMIN)),
    users.one(isReferenced(users, ADMIN)),
    roles.all(),
  );
  const writes: SQL[] = [markSeeded(FIRST_ADMIN)];
  function ensure<Own extends Fields>(
    resource: Resource<Own>,
    old: RowOf<Resource<Own>> | undefined,
    values: Parameters<Resource<Own>["build"]>[0],
  ) {
    const { row, writes: more } = old
      ? resource.update(old, values)
      : { row: resource.build({ uuid: newId(), ...values }), writes: undefined };
    writes.push(...(more ?? [resource.insert(row)]));
    return row;
  }
  const role = (name: string) =>
    ensure(
      roles,
      oldRoles.find((each) => each.name === name),
      { name, options: { immutable: true } },
    );

  ensure(domains, oldDomain, { uuid: DEFAULT_DOMAIN_ID, name: oldDomain?.name ?? "Default", enabled: true });
  const placed = { name: ADMIN.name, domain_id: DEFAULT_DOMAIN_ID, enabled: true };
  // A project that somebody else made under this name must not turn its admins into the cloud's.
  const project = ensure(projects, oldProject, { ...placed, is_admin: oldProject?.is_admin ?? true });
  const user = ensure(users, oldUser, { ...placed, password_hash: await hashPassword(password) });
  const [admin, manager, member, reader] = [role("admin"), role("manager"), role("member"), role("reader")];
  role("service");
  const held = { user_id: user.uuid, role_id: admin.uuid };
  writes.push(
    ...[imply(admin, manager), imply(manager, member), imply(member, reader)],
    assign({ ...held, kind: "project", scope_id: project.uuid }),
    assign({ ...held, kind: "system", scope_id: SYSTEM_ID }),
    ...(oldUser ? revokeUser(user.uuid) : []),
  );
  return {
    writes,
    entries: [{ type: "identity.bootstrap", resourceId: user.uuid, payload: { name: user.name } }],
  };
}

export async function bootstrap(context: Context): Promise<void> {
  const { RACKWIRE_ADMIN_PASSWORD: password, RACKWIRE_ADMIN_RESET: reset } = context.env;
  if (!password) return;
  const label = reset ? `reset ${await sha256(reset)}` : FIRST_ADMIN;
  if (await seedOnce(context, label, () => planAdmin(context, password))) currentRevocations.forget();
}

export async function requireFirstAdmin(context: Context): Promise<void> {
  await bootstrap(context);
  if (await isSeeded(context, FIRST_ADMIN)) return;
  throw unauthorized(
    "There are no users yet, and there is no default password. Set the Worker secret RACKWIRE_ADMIN_PASSWORD, then sign in as admin.",
  );
}
