import { type SelectProps, TextInput } from "@mantine/core";
import { isNotEmpty, useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import { api, path } from "../../api/client.ts";
import { Choice } from "../../parts/choice.tsx";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { ProjectField } from "../../parts/project-field.tsx";
import { pageOf } from "../pages.ts";
import { namer, useNetworks, useRights, useSubnets } from "../queries.ts";
import { nameOf, type Router } from "../resources.ts";

type FieldProps = Omit<SelectProps, "data" | "onChange"> & { onChange(id: string | null): void };

export const ExternalNetworkField = (props: FieldProps) => (
  <Choice
    label="External network"
    query={useNetworks()}
    option={(network) => network["router:external"] && { value: network.id, label: nameOf(network) }}
    none="There is no external network yet. An admin can create one."
    {...props}
  />
);

export function CreateRouterForm() {
  const navigate = useNavigate();
  const form = useForm({
    initialValues: { name: "", description: "", project_id: "", gateway: null as string | null },
    validate: { name: isNotEmpty("Give it a name."), project_id: isNotEmpty("Choose a project.") },
  });
  const create = ({ name, gateway, ...rest }: typeof form.values) =>
    api.post<{ router: Router }>("/v2.0/routers", {
      router: {
        ...rest,
        name: name.trim(),
        ...(gateway && { external_gateway_info: { network_id: gateway } }),
      },
    });
  return (
    <DialogForm
      form={form}
      submitLabel="Create router"
      action={(values) => create(values).then(({ router }) => navigate(pageOf.router(router.id)))}
    >
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Description" {...form.getInputProps("description")} />
      <ProjectField {...form.getInputProps("project_id")} />
      <ExternalNetworkField
        description="Its gateway to the outside."
        placeholder="None"
        clearable
        {...form.getInputProps("gateway")}
      />
    </DialogForm>
  );
}

export function GatewayForm({ router }: { router: Router }) {
  const form = useForm({
    initialValues: { network_id: null as string | null },
    validate: { network_id: isNotEmpty("Choose a network.") },
  });
  const save = (external_gateway_info: typeof form.values) =>
    api.put(path`/v2.0/routers/${router.id}`, { router: { external_gateway_info } });
  return (
    <DialogForm form={form} submitLabel="Set gateway" action={save}>
      <ExternalNetworkField
        required
        description="The router takes an address there."
        {...form.getInputProps("network_id")}
      />
    </DialogForm>
  );
}

export function AttachForm({ router, attached }: { router: Router; attached: string[] }) {
  const networks = useNetworks().data;
  const networkName = namer(networks);
  const outside = router.external_gateways.map((gateway) => gateway.network_id);
  const { mayChange } = useRights();
  const form = useForm({
    initialValues: { subnet_id: null as string | null },
    validate: { subnet_id: isNotEmpty("Choose a subnet.") },
  });
  const attach = (values: typeof form.values) =>
    api.put(path`/v2.0/routers/${router.id}/add_router_interface`, values);
  return (
    <DialogForm form={form} submitLabel="Attach subnet" action={attach}>
      <Choice
        label="Subnet"
        required
        description="The router takes the subnet's gateway address."
        query={useSubnets()}
        option={(subnet) =>
          subnet.gateway_ip !== null &&
          mayChange(subnet) &&
          !attached.includes(subnet.id) &&
          !outside.includes(subnet.network_id) && {
            value: subnet.id,
            label: `${networkName(subnet.network_id)} · ${subnet.cidr}`,
          }
        }
        none="There is no other subnet with a gateway address."
        {...form.getInputProps("subnet_id")}
      />
    </DialogForm>
  );
}
