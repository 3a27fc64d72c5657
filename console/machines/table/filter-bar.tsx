import { Button, CloseButton, Group, Menu, Text, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { ChevronDown, Search } from "lucide-react";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { type Machine, sentence } from "../machine.ts";
import {
  compare,
  FILTER_NAMES,
  FILTERS,
  type FilterName,
  filtered,
  type ProjectName,
  tally,
} from "./view.ts";

interface Props {
  /** Those that the search finds. */
  machines: Machine[];
  query: URLSearchParams;
  projectName: ProjectName;
}

function labelIn(name: FilterName, value: string, projectName: ProjectName): string {
  if (!value) return name === "group" ? "The default" : "None";
  if (name === "owner") return projectName(value);
  return ["status", "state", "power"].includes(name) ? sentence(value) : value;
}

function Choices({ name, machines, query, projectName }: Props & { name: FilterName }) {
  const navigate = useNavigate();
  const chosen = query.getAll(name);
  const counts = tally(filtered(machines, query, name), name);
  const labelOf = (value: string) => labelIn(name, value, projectName);
  const toggle = (value: string, on: boolean) => {
    const next = new URLSearchParams(location.search);
    next.delete(name, value);
    if (on) next.append(name, value);
    void navigate({ search: next.toString() }, { replace: true, preventScrollReset: true });
  };
  const values = [...new Set([...counts.keys(), ...chosen])];
  if (values.length === 0) return <Menu.Item disabled>No machine has one</Menu.Item>;
  return values
    .sort((one, other) => compare(labelOf(one), labelOf(other)))
    .map((value) => (
      <Menu.CheckboxItem
        key={value}
        checked={chosen.includes(value)}
        onChange={(on) => toggle(value, on)}
        rightSection={
          <Text span size="xs" c="dimmed" ml="md">
            {(counts.get(value) ?? 0).toLocaleString("en")}
          </Text>
        }
      >
        {labelOf(value)}
      </Menu.CheckboxItem>
    ));
}

export function FilterBar({
  search,
  setSearch,
  ...props
}: Props & { search: string; setSearch(text: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => input.current?.focus()]]);
  return (
    <Group gap="xs" p="sm" className="machine-filters">
      <TextInput
        ref={input}
        role="searchbox"
        aria-label="Search machines"
        aria-keyshortcuts="/"
        placeholder="Name, description, UUID or MAC"
        flex="1 1 16rem"
        spellCheck={false}
        leftSection={<Search size={16} />}
        rightSection={
          search && <CloseButton size="sm" aria-label="Clear the search" onClick={() => setSearch("")} />
        }
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <Group gap={6} role="group" aria-label="Filters">
        {FILTER_NAMES.map((name) => {
          const [first, ...more] = props.query.getAll(name);
          return (
            <Menu key={name} position="bottom-start">
              <Menu.Target>
                <Button
                  size="xs"
                  px={8}
                  fw={500}
                  maw="16rem"
                  variant={first === undefined ? "default" : "filled"}
                  rightSection={<ChevronDown size={12} />}
                  styles={{ section: { marginInlineStart: 4 } }}
                >
                  {FILTERS[name].label}
                  {first !== undefined && `: ${labelIn(name, first, props.projectName)}`}
                  {more.length > 0 && ` +${more.length}`}
                </Button>
              </Menu.Target>
              <Menu.Dropdown className="machine-menu">
                <Choices name={name} {...props} />
              </Menu.Dropdown>
            </Menu>
          );
        })}
      </Group>
    </Group>
  );
}
