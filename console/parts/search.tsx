import { TextInput } from "@mantine/core";
import { Search, SearchX } from "lucide-react";
import { EmptyState } from "./states.tsx";
import { useSetUrlState, useUrlState } from "./url-state.ts";

/** A search in the URL's `q`: its box, its test of a row's texts, and what to show if it finds nothing. */
export function useSearch(label: string) {
  const [text, setText] = useUrlState("q");
  const setUrlState = useSetUrlState();
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return {
    text,
    field: (
      <TextInput
        type="search"
        aria-label={label}
        placeholder={label}
        leftSection={<Search size={15} />}
        flex="1 1 11rem"
        maw={340}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          if (new URLSearchParams(location.search).has("page")) setUrlState({ page: null });
        }}
      />
    ),
    matches(...texts: (string | null | undefined)[]) {
      const all = texts.join(" ").toLowerCase();
      return words.every((word) => all.includes(word));
    },
    nothing: words.length > 0 && (
      <EmptyState icon={SearchX} title="Nothing matches">
        Try fewer words, or a part of one.
      </EmptyState>
    ),
  };
}
