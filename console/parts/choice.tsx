import { Select, type SelectProps } from "@mantine/core";
import { messageOf } from "../api/errors.ts";

interface Props<Item> extends Omit<SelectProps, "data" | "onChange"> {
  query: { data: Item[] | undefined; error: unknown };
  /** Nothing leaves the item out. */
  option(item: Item): { value: string; label: string; disabled?: boolean } | false;
  /** Why there is nothing to choose. */
  none: string;
  onChange(value: string | null): void;
}

/** A searchable choice among what a query lists. */
export function Choice<Item>({ query, option, none, error, description, onChange, ...rest }: Props<Item>) {
  const options = query.data?.flatMap((item) => option(item) || []);
  return (
    <Select
      searchable
      limit={100}
      allowDeselect={false}
      nothingFoundMessage="Nothing matches"
      clearButtonProps={{ "aria-label": "Clear" }}
      {...rest}
      placeholder={options || query.error ? (rest.placeholder ?? "Choose one") : "Loading…"}
      data={options ?? []}
      onChange={(value) => onChange(value)}
      description={options?.length === 0 ? none : description}
      error={error ?? (!options && query.error ? messageOf(query.error) : undefined)}
    />
  );
}
