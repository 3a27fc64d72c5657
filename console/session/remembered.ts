/** What a browser keeps of a sign-in. All its tabs share the sign-in, and each has a scope of its own. */
import * as v from "valibot";

const KEY = "rackwire.session";
const SCOPE_KEY = "rackwire.scope";
const named = v.object({ id: v.string(), name: v.string() });

const signedIn = v.object({
  secret: v.string(),
  /** The unscoped token from which each scope's is made. Empty if there is none. */
  parent: v.string(),
  user: named,
  domain: v.string(),
  roles: v.array(v.string()),
  project: v.nullable(named),
  expiresAt: v.nullable(v.number()),
  /** The server no longer takes its tokens. */
  ended: v.optional(v.boolean()),
});
export type SignedIn = v.InferOutput<typeof signedIn>;

const stored = v.fallback(v.nullable(v.pipe(v.string(), v.parseJson(), signedIn)), null);

/** A browser may forbid storage, and a sign-in then lasts as long as the page. */
function ifAllowed<Result>(use: () => Result): Result | null {
  try {
    return use();
  } catch {
    return null;
  }
}

const shared = () =>
  v.parse(
    stored,
    ifAllowed(() => localStorage.getItem(KEY)),
  );

export function recall(): SignedIn | null {
  const [ofAll, own] = [
    shared(),
    v.parse(
      stored,
      ifAllowed(() => sessionStorage.getItem(KEY)),
    ),
  ];
  return ofAll?.parent && own?.parent === ofAll.parent ? own : ofAll;
}

const write = (storage: Storage, session: SignedIn | null) =>
  session ? storage.setItem(KEY, JSON.stringify(session)) : storage.removeItem(KEY);

export const rememberInTab = (session: SignedIn | null) =>
  void ifAllowed(() => write(sessionStorage, session));

/** For the other tabs, and those yet to be opened. */
export function share(session: SignedIn | null): void {
  ifAllowed(() => {
    write(localStorage, session);
    if (session) localStorage.setItem(SCOPE_KEY, session.project?.id ?? "");
  });
}

/** The id of the project that was last worked in, if it was a project. */
export const lastProject = () => ifAllowed(() => localStorage.getItem(SCOPE_KEY));

export function onChangeInAnotherTab(handle: (session: SignedIn | null) => void): void {
  addEventListener("storage", ({ key }) => (key === KEY || key === null) && handle(shared()));
}
