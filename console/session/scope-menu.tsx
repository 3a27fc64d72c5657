import { Button, Combobox, Group, Text, useCombobox } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Check, ChevronsUpDown, Folder, Globe } from "lucide-react";
import { useState } from "react";
import { SYSTEM, scopesOf } from "./keystone.ts";
import { switchScope } from "./signing.ts";
import { useStoredSession } from "./store.ts";

const MOST_SHOWN = 50;

/** Where the user has a role. There are none to choose from without a parent token. */
export function useScopes() {
  const parent = useStoredSession()?.parent ?? "";
  return useQuery({
    queryKey: ["scopes"],
    queryFn: () => scopesOf(parent),
    enabled: parent !== "",
    meta: { live: ["identity.role_assignment.*", "identity.project.*"] },
  });
}

const iconOf = (scope: string) => (scope === SYSTEM ? <Globe size={15} /> : <Folder size={15} />);

export function ScopeMenu() {
  const session = useStoredSession();
  const { data: scopes = [], refetch } = useScopes();
  const [search, setSearch] = useState("");
  const combobox = useCombobox({
    onDropdownOpen() {
      // A project's stream does not tell of a role in another.
      void refetch();
      combobox.focusSearchInput();
    },
    onDropdownClose() {
      setSearch("");
      combobox.focusTarget();
    },
  });
  const { id, name } = session?.project ?? { id: SYSTEM, name: "Whole system" };
  if (!session?.parent)
    return (
      <Group gap={6} wrap="nowrap" c="dimmed" miw={0}>
        {iconOf(id)}
        <Text size="sm" truncate>
          {name}
        </Text>
      </Group>
    );

  const found = scopes.filter((each) => each.name.toLowerCase().includes(search.toLowerCase()));
  function choose(scope: string) {
    combobox.closeDropdown();
    if (scope !== id) void switchScope(scope);
  }
  return (
    <Combobox
      store={combobox}
      onOptionSubmit={choose}
      width={260}
      position="bottom-start"
      shadow="md"
      keepMounted={false}
    >
      <Combobox.Target targetType="button" withAriaAttributes={false}>
        <Button
          variant="default"
          size="xs"
          fz="sm"
          fw={500}
          maw={240}
          miw={0}
          leftSection={iconOf(id)}
          rightSection={<ChevronsUpDown size={14} />}
          aria-label={`Scope: ${name}`}
          aria-haspopup="listbox"
          aria-expanded={combobox.dropdownOpened}
          onClick={() => combobox.toggleDropdown()}
        >
          <Text span inherit truncate lh="md">
            {name}
          </Text>
        </Button>
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Search
          aria-label="Find a project"
          placeholder="Find a project"
          value={search}
          onChange={(event) => {
            setSearch(event.target.value);
            requestAnimationFrame(() => combobox.selectFirstOption());
          }}
        />
        <Combobox.Options aria-label="Scopes" mah={320} style={{ overflowY: "auto" }}>
          {found.slice(0, MOST_SHOWN).map((scope) => (
            <Combobox.Option key={scope.id} value={scope.id} active={scope.id === id}>
              <Group gap="xs" wrap="nowrap">
                {iconOf(scope.id)}
                <Text span inherit truncate flex={1}>
                  {scope.name}
                </Text>
                {scope.id === id && <Check size={15} />}
              </Group>
            </Combobox.Option>
          ))}
          {found.length === 0 && <Combobox.Empty>You have a role in no such project.</Combobox.Empty>}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
