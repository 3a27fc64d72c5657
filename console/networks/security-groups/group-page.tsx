import { SimpleGrid, Stack } from "@mantine/core";
import { Cable } from "lucide-react";
import { useParams } from "react-router";
import { path } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { Label } from "../../parts/cells.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { ResourcePage } from "../../parts/resource-page.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { PortTable } from "../ports/port-table.tsx";
import { GROUP_EVENTS, usePorts, useRights } from "../queries.ts";
import { EditAndDelete, ownedFacts } from "../resource-parts.tsx";
import { nameOf, type SecurityGroup } from "../resources.ts";
import { RulesPanel } from "./rules-panel.tsx";

const PARENT = { label: "Security groups", to: "/security-groups" };

function Members({ group }: { group: SecurityGroup }) {
  const empty = (
    <EmptyState icon={Cable} title="No port has this group">
      Choose a port's groups on its page.
    </EmptyState>
  );
  return (
    <Panel title="Ports" flush>
      <Loaded query={usePorts({ security_groups: group.id })}>
        {(ports) => <PortTable ports={ports} empty={empty} />}
      </Loaded>
    </Panel>
  );
}

export function SecurityGroupPage() {
  const address = path`/v2.0/security-groups/${useParams().id ?? ""}`;
  const query = useGet<{ security_group: SecurityGroup }>(address, { live: GROUP_EVENTS });
  const { mayChange } = useRights();
  const loss =
    "Its rules go with it, and so do other groups' rules that name it. A group that a port has cannot be deleted.";
  return (
    <ResourcePage query={query} title="Security group" parent={PARENT}>
      {({ security_group: group }) => (
        <>
          <PageHeader
            title={nameOf(group)}
            parent={PARENT}
            description={group.description}
            badges={group.shared && <Label>Shared</Label>}
            actions={
              mayChange(group) && (
                <EditAndDelete
                  of={group}
                  member="security_group"
                  path={address}
                  list={PARENT.to}
                  loss={loss}
                />
              )
            }
          />
          <Stack>
            <SimpleGrid cols={{ base: 1, lg: 2 }}>
              <RulesPanel group={group} direction="ingress" />
              <RulesPanel group={group} direction="egress" />
            </SimpleGrid>
            <Members group={group} />
            <Panel title="Details">
              <Facts
                facts={{
                  Replies: group.stateful ? "Always pass (stateful)" : "Need a rule (stateless)",
                  ...ownedFacts(group),
                }}
              />
            </Panel>
          </Stack>
        </>
      )}
    </ResourcePage>
  );
}
