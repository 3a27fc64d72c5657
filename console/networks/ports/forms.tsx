import { MultiSelect, type MultiSelectProps, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { parseIp } from "../../../src/network/addresses/ip.ts";
import { api, path } from "../../api/client.ts";
import { messageOf } from "../../api/errors.ts";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { useSession } from "../../session/store.ts";
import { useSecurityGroups } from "../queries.ts";
import { type Network, nameOf, type Port } from "../resources.ts";

/** Among the groups that the project's ports may have. */
export function GroupsField({ projectId, ...rest }: MultiSelectProps & { projectId: string }) {
  const { data = [], error } = useSecurityGroups();
  const usable = data.filter(
    ({ id, project_id, shared }) => project_id === projectId || shared || rest.value?.includes(id),
  );
  return (
    <MultiSelect
      label="Security groups"
      searchable
      nothingFoundMessage="Nothing matches"
      data={usable.map((group) => ({ value: group.id, label: nameOf(group) }))}
      {...rest}
      error={rest.error ?? (error && messageOf(error))}
    />
  );
}

export function CreatePortForm({ network }: { network: Network }) {
  const project_id = useSession().project?.id ?? network.project_id;
  const form = useForm({
    initialValues: { name: "", address: "", groups: [] as string[] },
    validate: { address: (text) => (!text.trim() || parseIp(text.trim()) ? null : "Give an IP address.") },
  });
  const create = ({ name, address, groups }: typeof form.values) =>
    api.post("/v2.0/ports", {
      port: {
        name: name.trim(),
        network_id: network.id,
        project_id,
        ...(address.trim() && { fixed_ips: [{ ip_address: address.trim() }] }),
        ...(groups.length > 0 && { security_groups: groups }),
      },
    });
  return (
    <DialogForm form={form} submitLabel="Add port" action={create}>
      <TextInput label="Name" data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Address" placeholder="The next free one" {...form.getInputProps("address")} />
      {network.port_security_enabled && (
        <GroupsField
          projectId={project_id}
          description="With none, it gets the project's default group."
          {...form.getInputProps("groups")}
        />
      )}
    </DialogForm>
  );
}

export function PortGroupsForm({ port }: { port: Port }) {
  const form = useForm({ initialValues: { security_groups: port.security_groups } });
  return (
    <DialogForm
      form={form}
      submitLabel="Save"
      action={(values) => api.put(path`/v2.0/ports/${port.id}`, { port: values })}
    >
      <GroupsField
        projectId={port.project_id}
        description="Traffic passes if any of them allows it. With none, nothing passes."
        {...form.getInputProps("security_groups")}
      />
    </DialogForm>
  );
}
