import { Button, Text, TextInput } from "@mantine/core";
import { Plus, Search, SearchX } from "lucide-react";
import { path } from "../api/client.ts";
import { type Column, DataTable } from "../parts/data-table.tsx";
import { openDialog } from "../parts/dialog-form.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { PageLink } from "../parts/page-link.tsx";
import { Panel } from "../parts/panel.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import { useUrlState } from "../parts/url-state.ts";
import { useSession } from "../session/store.ts";
import { type Entry, type Kind, useDirectory } from "./directory.ts";
import { EnabledBadge, EntryActions } from "./entry-actions.tsx";
import { EntryForm } from "./entry-forms.tsx";

const HEADINGS = {
  project: { title: "Projects", description: "Tenants. Each sees only its own machines and networks." },
  user: { title: "Users", description: "Who can sign in. Their roles say what they may do, and where." },
};

export function ListPage({ kind }: { kind: Kind }) {
  const { isAdmin } = useSession();
  const entries = useDirectory(kind);
  const domains = useDirectory("domain").data ?? [];
  const [search, setSearch] = useUrlState("q");
  const domainOf = ({ domain_id }: Entry) => domains.find(({ id }) => id === domain_id)?.name;
  const isFound = ({ id, name, description, email }: Entry) =>
    id === search.trim() ||
    [name, description, email].join("\n").toLowerCase().includes(search.trim().toLowerCase());

  const columns: (Column<Entry> | false)[] = [
    {
      header: "Name",
      cell: ({ id, name }) => <PageLink to={path`/${kind}s/${id}`}>{name}</PageLink>,
      sortBy: ({ name }) => name,
    },
    {
      header: "Status",
      cell: ({ enabled }) => <EnabledBadge enabled={enabled} />,
      sortBy: ({ enabled }) => Number(enabled),
    },
    domains.length > 1 && { header: "Domain", cell: domainOf, sortBy: domainOf, visibleFrom: "sm" },
    // A user's other fields hold whatever JSON a client put there.
    kind === "user" && { header: "Email", cell: ({ email }) => String(email || "–"), visibleFrom: "sm" },
    {
      header: "Description",
      cell: ({ description }) => (
        <Text size="sm" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
          {String(description || "–")}
        </Text>
      ),
      visibleFrom: "sm",
    },
    isAdmin && {
      header: "Actions",
      actions: true,
      cell: (entry) => <EntryActions kind={kind} entry={entry} />,
    },
  ];

  return (
    <>
      <PageHeader
        {...HEADINGS[kind]}
        actions={
          isAdmin && (
            <Button
              leftSection={<Plus size={16} />}
              onClick={() => openDialog(`New ${kind}`, <EntryForm kind={kind} />)}
            >
              New {kind}
            </Button>
          )
        }
      />
      <TextInput
        type="search"
        aria-label={`Search ${kind}s`}
        placeholder={`Search ${kind}s`}
        leftSection={<Search size={16} />}
        maw={{ sm: 360 }}
        mb="md"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <Panel flush>
        <Loaded query={entries}>
          {(rows) => (
            <DataTable
              label={HEADINGS[kind].title}
              rows={rows.filter(isFound)}
              columns={columns.filter((column) => column !== false)}
              rowKey={({ id }) => id}
              empty={<EmptyState icon={SearchX} title={search ? `No ${kind} matches` : `No ${kind}s yet`} />}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
