import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { parseIpOrCidr } from "../../../src/network/addresses/cidr.ts";
import { api } from "../../api/client.ts";
import { Choice } from "../../parts/choice.tsx";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { useSecurityGroups } from "../queries.ts";
import { nameOf, type Rule, type SecurityGroup } from "../resources.ts";
import { ethertypeOf, parsePorts, SERVICES } from "./traffic.ts";

const TRAFFIC = [
  { value: "tcp", label: "TCP" },
  { value: "udp", label: "UDP" },
  { value: "icmp", label: "ICMP, such as ping" },
  { value: "all", label: "All traffic" },
  { value: "other", label: "Another protocol" },
  ...SERVICES.map(({ name, protocol, port }) => ({
    value: name,
    label: `${name} (${protocol.toUpperCase()} ${port})`,
  })),
];
const PEERS = [
  { value: "prefix", label: "An address or range" },
  { value: "group", label: "A security group's ports" },
  { value: "anywhere", label: "Anywhere" },
];

const BLANK = {
  traffic: "tcp",
  ports: "",
  protocol: "",
  peer: "prefix",
  prefix: "",
  group: null as string | null,
  ethertype: "IPv4",
  description: "",
};
type Values = typeof BLANK;

const hasPorts = ({ traffic }: Values) => traffic === "tcp" || traffic === "udp";

const faults = (values: Values) => ({
  ports: hasPorts(values) && !parsePorts(values.ports) ? "Give a port or a range, from 1 to 65535." : null,
  protocol: values.traffic === "other" && !values.protocol.trim() ? "Give its name or number." : null,
  prefix:
    values.peer === "prefix" && !parseIpOrCidr(values.prefix.trim())
      ? "Give an address, or a range such as 10.0.0.0/8."
      : null,
  group: values.peer === "group" && !values.group ? "Choose a group." : null,
});

function matchOf(values: Values) {
  const { traffic, peer, group, description } = values;
  const prefix = values.prefix.trim();
  const service = SERVICES.find(({ name }) => name === traffic);
  const [least, most] = (hasPorts(values) && parsePorts(values.ports)) || [service?.port, service?.port];
  return {
    description,
    protocol:
      traffic === "all"
        ? null
        : traffic === "other"
          ? values.protocol.trim()
          : (service?.protocol ?? traffic),
    port_range_min: least,
    port_range_max: most,
    ethertype: peer === "prefix" ? ethertypeOf(prefix) : values.ethertype,
    ...(peer === "prefix" && { remote_ip_prefix: prefix }),
    ...(peer === "group" && { remote_group_id: group }),
  };
}

export function RuleForm({ group, direction }: { group: SecurityGroup; direction: Rule["direction"] }) {
  const groups = useSecurityGroups();
  const form = useForm({ initialValues: BLANK, validate: faults });
  const { traffic, peer } = form.values;
  const add = (values: Values) =>
    api.post("/v2.0/security-group-rules", {
      security_group_rule: {
        ...matchOf(values),
        direction,
        security_group_id: group.id,
        project_id: group.project_id,
      },
    });
  return (
    <DialogForm form={form} submitLabel="Add rule" action={add}>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <NativeSelect label="Traffic" data={TRAFFIC} data-autofocus {...form.getInputProps("traffic")} />
        {hasPorts(form.values) && (
          <TextInput label="Ports" placeholder="All, 443 or 8000-8080" {...form.getInputProps("ports")} />
        )}
        {traffic === "other" && (
          <TextInput label="Protocol" required placeholder="gre or 47" {...form.getInputProps("protocol")} />
        )}
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <NativeSelect
          label={direction === "ingress" ? "From" : "To"}
          data={PEERS}
          {...form.getInputProps("peer")}
        />
        {peer === "prefix" ? (
          <TextInput
            label="Address or range"
            required
            placeholder="10.0.0.0/8"
            {...form.getInputProps("prefix")}
          />
        ) : (
          <NativeSelect label="IP version" data={["IPv4", "IPv6"]} {...form.getInputProps("ethertype")} />
        )}
      </SimpleGrid>
      {peer === "group" && (
        <Choice
          label="Group"
          required
          query={groups}
          option={(each) =>
            (each.project_id === group.project_id || each.shared) && { value: each.id, label: nameOf(each) }
          }
          none="There are no groups."
          {...form.getInputProps("group")}
        />
      )}
      <TextInput label="Description" {...form.getInputProps("description")} />
    </DialogForm>
  );
}
