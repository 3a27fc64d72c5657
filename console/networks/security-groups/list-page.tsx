import { TextInput } from "@mantine/core";
import { isNotEmpty, useForm } from "@mantine/form";
import { Plus, Shield } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../../api/client.ts";
import { Absent } from "../../parts/cells.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { ProjectField } from "../../parts/project-field.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { collator } from "../../parts/text.ts";
import { pageOf } from "../pages.ts";
import { useRights, useSecurityGroups } from "../queries.ts";
import { nameColumn, useProjectColumn } from "../resource-parts.tsx";
import type { Rule, SecurityGroup } from "../resources.ts";
import { describeTraffic } from "./traffic.ts";

const MOST_NAMED = 3;

function CreateForm() {
  const navigate = useNavigate();
  const form = useForm({
    initialValues: { name: "", description: "", project_id: "" },
    validate: { name: isNotEmpty("Give it a name."), project_id: isNotEmpty("Choose a project.") },
  });
  const create = (values: typeof form.values) =>
    api.post<{ security_group: SecurityGroup }>("/v2.0/security-groups", {
      security_group: { ...values, name: values.name.trim() },
    });
  return (
    <DialogForm
      form={form}
      submitLabel="Create group"
      action={(values) =>
        create(values).then(({ security_group }) => navigate(pageOf.group(security_group.id)))
      }
    >
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Description" {...form.getInputProps("description")} />
      <ProjectField {...form.getInputProps("project_id")} />
    </DialogForm>
  );
}

/** "All traffic" from a few peers must not read as an open door. */
function gistOf(rule: Rule): string {
  const isNarrow =
    rule.remote_group_id ||
    rule.remote_address_group_id ||
    (rule.remote_ip_prefix && !rule.remote_ip_prefix.endsWith("/0"));
  return rule.protocol === null && isNarrow
    ? `All ${rule.direction === "ingress" ? "from" : "to"} some peers`
    : describeTraffic(rule);
}

const allowed = (direction: Rule["direction"]) => (group: SecurityGroup) => {
  const rules = group.security_group_rules.filter((rule) => rule.direction === direction);
  const kinds = [...new Set(rules.map(gistOf))].sort(collator.compare);
  if (kinds.length === 0) return <Absent>Nothing</Absent>;
  return (
    kinds.slice(0, MOST_NAMED).join(", ") +
    (kinds.length > MOST_NAMED ? ` and ${kinds.length - MOST_NAMED} more` : "")
  );
};

export function SecurityGroupsPage() {
  const groups = useSecurityGroups();
  const search = useSearch("Search security groups");
  const { mayCreate } = useRights();
  const columns: Column<SecurityGroup>[] = [
    nameColumn(pageOf.group),
    { header: "Lets in", cell: allowed("ingress") },
    { header: "Lets out", cell: allowed("egress"), visibleFrom: "sm" },
    ...useProjectColumn(),
  ];
  const empty = (
    <EmptyState icon={Shield} title="No security groups yet">
      A group's rules say what may reach its ports, and what may leave them.
    </EmptyState>
  );
  const create = (
    <DialogButton title="Create a security group" form={<CreateForm />} leftSection={<Plus size={16} />}>
      Create group
    </DialogButton>
  );
  return (
    <>
      <PageHeader title="Security groups" actions={mayCreate && create} />
      <Panel flush actions={search.field}>
        <Loaded query={groups}>
          {(rows) => (
            <DataTable
              label="Security groups"
              rows={rows.filter((row) =>
                search.matches(
                  row.name,
                  row.description,
                  row.id,
                  ...row.security_group_rules.map((rule) => rule.id),
                ),
              )}
              columns={columns}
              rowKey={({ id }) => id}
              empty={search.nothing || empty}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
