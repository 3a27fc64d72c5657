import { Checkbox, Divider, NativeSelect, NumberInput, SimpleGrid, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import { api, path } from "../../api/client.ts";
import { messageOf } from "../../api/errors.ts";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { ProjectField } from "../../parts/project-field.tsx";
import { useSession } from "../../session/store.ts";
import { pageOf } from "../pages.ts";
import type { Network } from "../resources.ts";
import { BLANK_SUBNET, SubnetFields, subnetBody, subnetFaults } from "./subnet-fields.tsx";

const BLANK = {
  name: "",
  description: "",
  project_id: "",
  external: false,
  shared: false,
  segment: "",
  physical: "",
  vlan: "" as string | number,
  hasSubnet: true,
  ...BLANK_SUBNET,
};

const SEGMENTS = [
  { value: "", label: "Automatic" },
  { value: "vlan", label: "A VLAN" },
  { value: "flat", label: "Untagged (flat)" },
];

/** Neutron takes the two apart, so a refused subnet takes its network back. */
async function create(values: typeof BLANK): Promise<Network> {
  const { name, description, project_id, external, shared, segment, physical, vlan } = values;
  const { network } = await api.post<{ network: Network }>("/v2.0/networks", {
    network: {
      name: name.trim(),
      description,
      project_id,
      ...(external && { "router:external": true }),
      ...(shared && { shared }),
      ...(segment && { "provider:network_type": segment, "provider:physical_network": physical.trim() }),
      ...(segment === "vlan" && vlan !== "" && { "provider:segmentation_id": vlan }),
    },
  });
  if (!values.hasSubnet) return network;
  try {
    await api.post("/v2.0/subnets", {
      subnet: { ...subnetBody(values), network_id: network.id, project_id },
    });
    return network;
  } catch (error) {
    await api.delete(path`/v2.0/networks/${network.id}`).catch(() => {
      throw new Error(`${messageOf(error)} The network was made, and could not be taken back.`);
    });
    throw error;
  }
}

export function CreateNetworkForm() {
  const navigate = useNavigate();
  const { isAdmin } = useSession();
  const form = useForm({
    initialValues: BLANK,
    validate: (values) => ({
      name: values.name.trim() ? null : "Give it a name.",
      project_id: values.project_id ? null : "Choose a project.",
      physical: values.segment && !values.physical.trim() ? "Name the physical network." : null,
      ...(values.hasSubnet && subnetFaults(values)),
    }),
  });
  const { values } = form;
  const checkbox = (name: string) => form.getInputProps(name, { type: "checkbox" });
  return (
    <DialogForm
      form={form}
      submitLabel="Create network"
      action={(values) => create(values).then(({ id }) => navigate(pageOf.network(id)))}
    >
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Description" {...form.getInputProps("description")} />
      <ProjectField {...form.getInputProps("project_id")} />
      {isAdmin && (
        <>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
            <Checkbox
              label="External"
              description="For gateways and floating IPs."
              {...checkbox("external")}
            />
            <Checkbox label="Shared" description="Every project may use it." {...checkbox("shared")} />
          </SimpleGrid>
          <SimpleGrid
            cols={{ base: 1, xs: values.segment === "vlan" ? 3 : values.segment ? 2 : 1 }}
            spacing="sm"
          >
            <NativeSelect label="Carried on" data={SEGMENTS} {...form.getInputProps("segment")} />
            {values.segment && (
              <TextInput label="Physical network" required {...form.getInputProps("physical")} />
            )}
            {values.segment === "vlan" && (
              <NumberInput
                label="VLAN ID"
                placeholder="Any free"
                allowDecimal={false}
                hideControls
                {...form.getInputProps("vlan")}
              />
            )}
          </SimpleGrid>
        </>
      )}
      <Divider />
      <Checkbox label="With a subnet" {...checkbox("hasSubnet")} />
      {values.hasSubnet && <SubnetFields values={values} inputProps={form.getInputProps} />}
    </DialogForm>
  );
}
