/** Tries each attribute that upstream shows as a filter, as a sort key, and with good and odd values. */
import type { Scenario } from "../../differential/dialect.ts";
import { at, succeeded } from "../../differential/server.ts";
import type { Session } from "../../differential/session.ts";
import { ask, type Caller, type Kind, kinds, ROOT } from "../vocabulary.ts";

const ODD_VALUES = [
  null,
  "",
  "text",
  "True",
  "7",
  true,
  false,
  0,
  -1,
  1.5,
  [],
  ["text"],
  {},
  "x".repeat(256),
];
/** Each server has its own value for these. */
const UNSHARED = /_at$|^revision_number$/;
const isMasked = (value: unknown) => JSON.stringify(value).includes("<");

async function probe(
  session: Session,
  name: string,
  { path, key, fields, maker, occupies = name }: Kind,
): Promise<void> {
  const renew = () => session.forget(name, occupies);
  const [all, one] = [`${ROOT}/${path}`, `${ROOT}/${path}/$${name}`];
  const shown = Object.entries(Object(at((await ask(session, "admin", `GET ${one}`)).body, key)));

  await ask(session, "admin", `GET ${all}?fields=id&id=$${name}&limit=5&marker=$missing`);
  for (const [attribute, value] of shown) {
    const isPlain = typeof value !== "object" && !isMasked(value) && !UNSHARED.test(attribute);
    const filter = `${attribute}=${encodeURIComponent(isPlain ? String(value) : "99999")}`;
    await ask(session, "admin", `GET ${all}?fields=id&${filter}`);
    await ask(session, "admin", `GET ${all}?fields=id&id=$${name}&sort_key=${attribute}&sort_dir=asc`);
  }

  async function update(caller: Caller, change: object): Promise<void> {
    const reply = await ask(session, caller, `PUT ${one}`, { [key]: change });
    if (!reply.agreed) renew();
  }
  const canUpdate = !/security-group-rules$/.test(path);
  for (const [attribute, value] of canUpdate ? shown : []) {
    if (!isMasked(value)) await update("member", { [attribute]: value });
    await update("admin", { [attribute]: session.random.pick(ODD_VALUES) });
  }

  await ask(session, "admin", `PUT ${ROOT}/quotas/$member`, {
    quota: { router: -1, security_group: -1, rbac_policy: -1 },
  });
  renew();
  for (const [attribute] of shown) {
    const body = { [key]: { ...fields, [attribute]: session.random.pick(ODD_VALUES) } };
    const reply = await ask(session, maker, `POST ${all}`, body);
    if (succeeded(reply) || !reply.agreed) renew();
  }
}

export const attributeScenarios = Object.fromEntries(
  Object.entries(kinds).map(([name, kind]): [string, Scenario] => [
    `attributes of ${kind.key}`,
    (session) => probe(session, name, kind),
  ]),
);
