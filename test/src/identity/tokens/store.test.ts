import { expect, test } from "vitest";
import { authenticate } from "../../../../src/identity/authenticate.ts";
import { isRevoked } from "../../../../src/identity/tokens/revocation.ts";
import { signToken } from "../../../../src/identity/tokens/signing.ts";
import {
  allRevocations,
  latestMark,
  MOST_REVOCATIONS,
  revoke,
} from "../../../../src/identity/tokens/store.ts";
import { useDatabase } from "../../../support/database.ts";
import { newKey } from "../deployment.ts";

const database = useDatabase();
const claims = (more) => ({
  sub: "u",
  domain: "d",
  roles: [],
  methods: [],
  chain: ["t"],
  seen: 0,
  iat: 0,
  exp: 9e9,
  ...more,
});

test("checking a token reads the database only to refresh the revocations", async () => {
  let trips = 0;
  const context = database.context((statements) => {
    trips++;
    return database.d1.batch(statements);
  });
  context.env.RACKWIRE_SECRET_KEYS = newKey();
  const request = new Request("http://localhost/", {
    headers: { "X-Auth-Token": await signToken(context, claims()) },
  });
  for (let call = 0; call < 20; call++) expect((await authenticate(context, request, null)).userId).toBe("u");
  expect(trips).toBeLessThanOrEqual(2);
});

test.each([
  ["one user's", "u", MOST_REVOCATIONS.ofOneUser],
  ["everyone's", null, MOST_REVOCATIONS.inAll],
])("too many of %s revocations fold into one that covers them", async (_whose, user, most) => {
  const { db } = database.context();
  await database.rows("delete from revocations");
  await database.rows(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${most})
    insert into revocations select 'token ' || i, ${user && `'${user}'`}, i from n`);
  await db.batch(revoke("one more", user));
  const [revocations, seen] = await db.read(allRevocations(), latestMark());
  expect(revocations.size).toBe(1);
  expect(isRevoked(claims({ chain: ["token 7"] }), revocations)).toBe(true);
  expect(isRevoked(claims({ sub: "another" }), revocations)).toBe(user === null);
  expect(isRevoked(claims({ seen }), revocations)).toBe(false);
});
