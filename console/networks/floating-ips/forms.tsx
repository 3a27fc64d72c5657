import { TextInput } from "@mantine/core";
import { isNotEmpty, useForm } from "@mantine/form";
import { isNetworkDevice } from "../../../src/network/ports/owners.ts";
import { api, path } from "../../api/client.ts";
import { Choice } from "../../parts/choice.tsx";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { ProjectField } from "../../parts/project-field.tsx";
import { usePorts } from "../queries.ts";
import { addressesOf, type FloatingIp, nameOf } from "../resources.ts";
import { ExternalNetworkField } from "../routers/forms.tsx";

export function AllocateForm() {
  const form = useForm({
    initialValues: { floating_network_id: null as string | null, description: "", project_id: "" },
    validate: {
      floating_network_id: isNotEmpty("Choose a network."),
      project_id: isNotEmpty("Choose a project."),
    },
  });
  return (
    <DialogForm
      form={form}
      submitLabel="Allocate"
      action={(floatingip) => api.post("/v2.0/floatingips", { floatingip })}
    >
      <ExternalNetworkField required {...form.getInputProps("floating_network_id")} />
      <TextInput label="Description" {...form.getInputProps("description")} />
      <ProjectField {...form.getInputProps("project_id")} />
    </DialogForm>
  );
}

export function AssociateForm({ floating }: { floating: FloatingIp }) {
  const { data, error } = usePorts({ project_id: floating.project_id });
  const targets = data
    ?.filter(
      (port) => !isNetworkDevice(port.device_owner) && port.network_id !== floating.floating_network_id,
    )
    .flatMap((port) => addressesOf(port).map((address) => ({ port, address })));
  const form = useForm({
    initialValues: { target: null as string | null },
    validate: { target: isNotEmpty("Choose a port.") },
  });
  function associate({ target }: typeof form.values) {
    const [port_id, fixed_ip_address] = target?.split(" ") ?? [];
    return api.put(path`/v2.0/floatingips/${floating.id}`, { floatingip: { port_id, fixed_ip_address } });
  }
  return (
    <DialogForm form={form} submitLabel="Associate" action={associate}>
      <Choice
        label="Port"
        required
        description="Its subnet needs a router with a gateway on the floating IP's network."
        query={{ data: targets, error }}
        option={({ port, address }) =>
          !address.includes(":") && { value: `${port.id} ${address}`, label: `${nameOf(port)} · ${address}` }
        }
        none="The project has no port with an IPv4 address."
        {...form.getInputProps("target")}
      />
    </DialogForm>
  );
}
