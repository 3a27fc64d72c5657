/** State that a link or a reload should keep lives in the query string. */
import { useState } from "react";
import { useNavigate, useSearchParams } from "react-router";

type Changes = Record<string, string | null | undefined>;

/** Sets several parameters at once; an empty one is removed. With `push`, Back undoes it. */
export function useSetUrlState() {
  const navigate = useNavigate();
  return (changes: Changes, { push = false } = {}) => {
    // From the address bar, so that two changes in one handler both hold.
    const parameters = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) parameters.set(name, value);
      else parameters.delete(name);
    }
    void navigate({ search: parameters.toString() }, { replace: !push, preventScrollReset: true });
  };
}

/** `const [search, setSearch] = useUrlState("q")`. It can drive a text input directly. */
export function useUrlState(name: string, fallback = "", options: { push?: boolean } = {}) {
  const inUrl = useSearchParams()[0].get(name) ?? fallback;
  const setInUrl = useSetUrlState();
  // The router answers a moment later, and an input that waits for it loses its caret.
  const [state, setState] = useState({ inUrl, value: inUrl });
  if (state.inUrl !== inUrl)
    setState({ inUrl, value: new URLSearchParams(location.search).get(name) ?? fallback });
  const set = (value: string | null) => {
    setState({ inUrl, value: value || fallback });
    setInUrl({ [name]: value === fallback ? null : value }, options);
  };
  return [state.value, set] as const;
}
