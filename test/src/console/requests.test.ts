import { afterEach, beforeEach, expect, it, onTestFinished, vi } from "vitest";

const ORIGIN = "https://rackwire.test";
let api;
let store;
let sent;
/** What the next requests get: a status, a body, or 0 for no answer. */
let answers;

beforeEach(async () => {
  [sent, answers] = [[], []];
  vi.stubGlobal("document", { querySelector: () => null });
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("location", { origin: ORIGIN });
  vi.stubGlobal("fetch", async (url, { headers }) => {
    sent.push({ url, key: headers["Idempotency-Key"] });
    const answer = answers.shift() ?? {};
    if (answer === 0) throw new TypeError("Failed to fetch");
    if (answer instanceof Response) return answer;
    return typeof answer === "number" ? new Response("", { status: answer }) : Response.json(answer);
  });
  ({ api } = await import("../../../console/api/client.ts"));
  store = await import("../../../console/session/store.ts");
});
afterEach(() => void vi.unstubAllGlobals());

const signIn = (secret, user, project = null) =>
  store.setSession({ secret, user: { id: user }, project: project && { id: project } });
const create = (name) => api.post("/v2.0/networks", { network: { name } });

it("a create that is submitted again keeps its key until it has a clear answer", async () => {
  answers = [0, 0, 504];
  await expect(create("a")).rejects.toThrow("may have taken effect");
  await expect(create("a")).rejects.toThrow("504");
  await create("b");
  await create("a");
  await create("a");
  expect(sent.map(({ key }) => key === sent[0].key)).toEqual([true, true, true, false, true, false]);
});

it.each(["https://other.test/v1/nodes", "//other.test/v1", "x:@other.test/v1", "x:.other.test/v1"])(
  "the link %s is followed on this origin",
  async (next) => {
    answers = [{ nodes: [1], next }, { nodes: [2] }];
    expect(await api.list("/v1/nodes?limit=1", "nodes")).toEqual([1, 2]);
    expect(sent[0].url).toBe(`${ORIGIN}/v1/nodes?limit=1`);
    expect(new URL(sent[1].url).origin).toBe(ORIGIN);
  },
);

it("work that outlasts its page follows a renewal, and stays in its scope", () => {
  signIn("first", "ann");
  const headers = store.holdSession();
  signIn("renewed", "ann");
  signIn("of a project", "ann", "lab");
  expect(headers()).toEqual({ "X-Auth-Token": "renewed" });
});

it.each([
  ["a sign-out", () => store.setSession(null)],
  ["another user's sign-in", () => signIn("theirs", "bob")],
])("work that outlasts its page ends for good with %s", (_, end) => {
  signIn("first", "ann");
  const headers = store.holdSession();
  end();
  signIn("later", "ann");
  expect(headers).toThrow("signed out");
});

it("a request that is turned away for a limit goes again after its Retry-After, and not before", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const headers = { "Retry-After": "2", "X-Rackwire-No-Effect": "true" };
  answers = [new Response("", { status: 429, headers }), { made: true }];
  const created = create("a");
  await vi.advanceTimersByTimeAsync(1999);
  expect(sent).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(1001);
  expect(await created).toEqual({ made: true });
});
