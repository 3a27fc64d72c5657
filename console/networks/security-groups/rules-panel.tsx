import { Plus, ShieldBan, Trash2 } from "lucide-react";
import { api, path } from "../../api/client.ts";
import { Note, RowAction } from "../../parts/cells.tsx";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState } from "../../parts/states.tsx";
import { collator } from "../../parts/text.ts";
import { pageOf } from "../pages.ts";
import { namer, useRights, useSecurityGroups } from "../queries.ts";
import type { Rule, SecurityGroup } from "../resources.ts";
import { RuleForm } from "./rule-form.tsx";
import { describeTraffic } from "./traffic.ts";

const WORDS = {
  ingress: { title: "Inbound", peer: "From", nothing: "It lets nothing in" },
  egress: { title: "Outbound", peer: "To", nothing: "It lets nothing out" },
};

export function RulesPanel({ group, direction }: { group: SecurityGroup; direction: Rule["direction"] }) {
  const groupName = namer(useSecurityGroups().data);
  const mayChange = useRights().mayChange(group);
  const { title, peer, nothing } = WORDS[direction];
  const way = title.toLowerCase();

  function peerOf({ remote_group_id, remote_address_group_id, remote_ip_prefix: prefix, ethertype }: Rule) {
    if (remote_group_id) return `${groupName(remote_group_id)} (${ethertype})`;
    if (remote_address_group_id) return `Address group ${remote_address_group_id.slice(0, 8)} (${ethertype})`;
    return prefix && !prefix.endsWith("/0") ? prefix : `Anywhere (${ethertype})`;
  }
  const inWords = (rule: Rule) => `${describeTraffic(rule)} ${peer.toLowerCase()} ${peerOf(rule)}`;
  const remove = (rule: Rule) =>
    confirmDestroy({
      title: `Remove this ${way} rule?`,
      body: `${inWords(rule)} is then dropped on every port of this group, unless another rule allows it.`,
      confirmLabel: "Remove",
      action: () => api.delete(path`/v2.0/security-group-rules/${rule.id}`),
    });

  const columns: Column<Rule>[] = [
    {
      header: "Traffic",
      cell: (rule) => (
        <>
          {describeTraffic(rule)}
          <Note>{rule.description}</Note>
        </>
      ),
    },
    {
      header: peer,
      cell: (rule) =>
        rule.remote_group_id ? (
          <PageLink to={pageOf.group(rule.remote_group_id)}>{peerOf(rule)}</PageLink>
        ) : (
          peerOf(rule)
        ),
    },
    {
      header: "Actions",
      actions: true,
      cell: (rule) =>
        mayChange && (
          <RowAction label={`Remove ${inWords(rule)}`} icon={Trash2} onClick={() => remove(rule)} />
        ),
    },
  ];
  const rules = group.security_group_rules
    .filter((rule) => rule.direction === direction)
    .sort((a, b) => collator.compare(inWords(a), inWords(b)));
  const empty = (
    <EmptyState icon={ShieldBan} title={nothing}>
      {group.stateful ? "Replies pass without a rule." : "It is stateless, so even replies need a rule."}
    </EmptyState>
  );
  const add = (
    <DialogButton
      title={`Add an ${way} rule`}
      form={<RuleForm group={group} direction={direction} />}
      wide
      variant="default"
      size="xs"
      leftSection={<Plus size={14} />}
    >
      Add {way} rule
    </DialogButton>
  );
  return (
    <Panel title={title} flush actions={mayChange && add}>
      <DataTable
        label={`${title} rules`}
        urlPrefix={`${way}-`}
        rows={rules}
        columns={columns}
        rowKey={({ id }) => id}
        empty={empty}
      />
    </Panel>
  );
}
