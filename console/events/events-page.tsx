import { Autocomplete, Button, Group, Select, SimpleGrid, TextInput } from "@mantine/core";
import { useDebouncedValue, useDisclosure } from "@mantine/hooks";
import { useQueryClient } from "@tanstack/react-query";
import { ListFilter, Pause, Play, SearchX } from "lucide-react";
import { useSearchParams } from "react-router";
import { withQuery } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import { EventList } from "../parts/event-list.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { Panel } from "../parts/panel.tsx";
import { EmptyState } from "../parts/states.tsx";
import { useSetUrlState, useUrlState } from "../parts/url-state.ts";
import type { Named } from "../session/keystone.ts";
import { useSession } from "../session/store.ts";
import { EVENT_TYPES } from "./event-types.ts";

/** They have the API's names, in the page's URL too. */
const FILTERS = ["type", "actor", "resource_id", "request_id", "project_id", "since", "until"];

function TextFilter({ name, label, placeholder }: { name: string; label: string; placeholder: string }) {
  const [value, setValue] = useUrlState(name);
  return (
    <TextInput
      label={label}
      placeholder={placeholder}
      value={value}
      onChange={(event) => setValue(event.target.value)}
    />
  );
}

/** The input is in the browser's zone, and the URL in UTC, so that a link means the same to everyone. */
function TimeFilter({ name, label }: { name: string; label: string }) {
  const [value, setValue] = useUrlState(name);
  const time = new Date(value);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? "";
  return (
    <TextInput
      type="datetime-local"
      label={label}
      value={local}
      max="9999-12-30T00:00"
      onChange={(event) => setValue(new Date(event.target.value).toJSON())}
    />
  );
}

function ProjectFilter() {
  const [value, setValue] = useUrlState("project_id");
  const { data } = useList<Named>("/v3/projects", "projects", { live: ["identity.project.*"] });
  if (!data) return <TextFilter name="project_id" label="Project" placeholder="Any" />;
  return (
    <Select
      label="Project"
      placeholder="Any"
      searchable
      limit={100}
      value={value || null}
      onChange={setValue}
      data={data.map(({ id, name }) => ({ value: id, label: name }))}
    />
  );
}

export function EventsPage() {
  const { isSystem } = useSession();
  const [parameters] = useSearchParams();
  const [type, setType] = useUrlState("type");
  const [paused, setPaused] = useUrlState("paused");
  const setUrlState = useSetUrlState();
  const client = useQueryClient();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name)?.trim()]));
  const isFiltered = Object.values(filters).some(Boolean);
  // On a phone they would fill the first screen.
  const [showsFilters, { toggle: toggleFilters }] = useDisclosure(isFiltered);
  const [path] = useDebouncedValue(withQuery("/rackwire/v1/events", filters), 250);
  const clear = () => setUrlState(Object.fromEntries(FILTERS.map((name) => [name, null])));

  function togglePause() {
    setPaused(paused ? null : "1");
    if (paused) void client.invalidateQueries();
  }

  return (
    <>
      <PageHeader
        title="Events"
        description="Who did what, and when. Open an event for its details."
        actions={
          <>
            <Button
              variant="default"
              hiddenFrom="sm"
              leftSection={<ListFilter size={16} />}
              aria-expanded={showsFilters}
              onClick={toggleFilters}
            >
              Filters
            </Button>
            <Button
              variant="default"
              leftSection={paused ? <Play size={16} /> : <Pause size={16} />}
              onClick={togglePause}
            >
              {paused ? "Resume" : "Pause"}
            </Button>
          </>
        }
      />
      <SimpleGrid
        component="search"
        visibleFrom={showsFilters ? undefined : "sm"}
        cols={{ base: 2, md: 4 }}
        spacing="sm"
        verticalSpacing="xs"
        mb="md"
      >
        <Autocomplete
          label="Type"
          placeholder="As in port.*"
          data={EVENT_TYPES}
          value={type}
          onChange={setType}
          comboboxProps={{ width: 280, position: "bottom-start" }}
        />
        <TextFilter name="actor" label="User" placeholder="Name or ID" />
        <TextFilter name="resource_id" label="Resource" placeholder="ID" />
        <TextFilter name="request_id" label="Request" placeholder="req-…" />
        <TimeFilter name="since" label="From" />
        <TimeFilter name="until" label="Until" />
        {isSystem && <ProjectFilter />}
        <Group align="flex-end">
          {isFiltered && (
            <Button variant="subtle" onClick={clear}>
              Clear the filters
            </Button>
          )}
        </Group>
      </SimpleGrid>
      <Panel flush>
        <EventList
          path={path}
          pageSize={50}
          live={paused ? [] : undefined}
          empty={
            isFiltered ? (
              <EmptyState icon={SearchX} title="No event matches">
                A type must be whole, or end in *. Several go with commas.
              </EmptyState>
            ) : undefined
          }
        />
      </Panel>
    </>
  );
}
