import { Checkbox, NativeSelect, NumberInput, Select, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { type UseFormReturnType, useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import { api, path } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { GroupsField } from "../../networks/ports/forms.tsx";
import { useNetworks, useSubnets } from "../../networks/queries.ts";
import { grouped, nameOf } from "../../networks/resources.ts";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { Loaded } from "../../parts/states.tsx";
import { together } from "../../parts/together.ts";
import { HostField } from "../hosts/host-field.tsx";
import { useJobSubmission } from "../jobs/submitting.ts";
import { useCluster } from "../queries.ts";
import type { Cluster } from "../resources.ts";
import {
  DEFAULT_LINK,
  faultsOf,
  hasDisk,
  hasNetwork,
  isCloudImage,
  NO_NIC,
  needsImage,
  needsMirror,
  requestOf,
  type Values,
} from "./creation.ts";
import { storageOf } from "./storage.ts";

type Form = UseFormReturnType<Values>;
const PAIR = { cols: { base: 1, xs: 2 }, spacing: "sm" };

function CloudFields({ form }: { form: Form }) {
  return (
    <>
      {needsImage(form.values) && (
        <SimpleGrid {...PAIR}>
          <TextInput
            label="Image URL"
            required
            placeholder="https://…/debian.qcow2"
            {...form.getInputProps("imageUrl")}
          />
          <TextInput
            label="Image checksum"
            placeholder="A digest, or the URL of a list"
            {...form.getInputProps("imageChecksum")}
          />
        </SimpleGrid>
      )}
      <SimpleGrid {...PAIR}>
        <Textarea
          label="SSH keys"
          placeholder="One on each line"
          rows={2}
          resize="vertical"
          {...form.getInputProps("sshKeys")}
        />
        <Textarea
          label="User data"
          placeholder="#cloud-config"
          rows={2}
          resize="vertical"
          {...form.getInputProps("userData")}
        />
      </SimpleGrid>
    </>
  );
}

function NetworkFields({ form, cluster }: { form: Form; cluster: Cluster }) {
  const networks = useNetworks().data ?? [];
  const subnetsOn = grouped(useSubnets().data ?? [], (subnet) => subnet.network_id);
  const pools = useGet<{ name: string }[]>("/2/networks", { live: ["cluster.network.*"] }).data ?? [];
  const chosen = networks.find(({ id }) => id === form.values.network);
  const options = [
    { value: NO_NIC, label: "None" },
    { value: DEFAULT_LINK, label: `The host's link ${cluster.nicparams.default.link}` },
    ...networks.map((each) => ({
      value: each.id,
      label: [nameOf(each), ...subnetsOn(each.id).map(({ cidr }) => cidr)].join(" · "),
    })),
    ...pools.map(({ name }) => ({ value: name, label: `${name} · Ganeti's pool` })),
  ];
  return (
    <>
      <SimpleGrid {...PAIR}>
        <Select
          label="Network"
          searchable
          limit={100}
          allowDeselect={false}
          nothingFoundMessage="Nothing matches"
          data={options}
          value={form.values.network}
          onChange={(network) => network && form.setValues({ network, address: "", groups: [] })}
        />
        <TextInput
          label="Address"
          placeholder={hasNetwork(form.values) ? "The next free one" : ""}
          disabled={!hasNetwork(form.values)}
          {...form.getInputProps("address")}
        />
      </SimpleGrid>
      {chosen?.port_security_enabled && (
        <GroupsField
          projectId={chosen.project_id}
          placeholder={form.values.groups.length > 0 ? "" : "The project's default group"}
          {...form.getInputProps("groups")}
        />
      )}
    </>
  );
}

function Fields({ cluster, systems }: { cluster: Cluster; systems: string[] }) {
  const { enabled_hypervisors: hypervisors, enabled_disk_templates: templates } = cluster;
  const submit = useJobSubmission();
  const navigate = useNavigate();
  const form = useForm<Values>({
    initialValues: {
      name: "",
      os: systems[0] ?? "",
      imageUrl: "",
      imageChecksum: "",
      sshKeys: "",
      userData: "",
      hypervisor: hypervisors[0] ?? "",
      vcpus: 1,
      memoryGib: 1,
      template: templates.find((each) => each !== "diskless") ?? "diskless",
      diskGib: 10,
      network: DEFAULT_LINK,
      address: "",
      groups: [],
      host: null,
      mirror: null,
      start: true,
    },
    validate: faultsOf,
  });
  const { values } = form;
  const create = () =>
    submit(api.post("/2/instances", requestOf(values))).then((id) => navigate(path`/jobs/${id}`));
  const figure = { required: true, allowNegative: false, hideControls: true };
  return (
    <DialogForm form={form} submitLabel="Create guest" action={create}>
      <SimpleGrid {...PAIR}>
        <TextInput
          label="Name"
          required
          autoFocus
          data-autofocus
          autoCapitalize="none"
          {...form.getInputProps("name")}
        />
        <NativeSelect
          label="Operating system"
          data={systems}
          {...form.getInputProps("os")}
          {...(systems.length === 0 && { error: "There is none that every host in service has." })}
        />
      </SimpleGrid>
      {isCloudImage(values) && <CloudFields form={form} />}
      <SimpleGrid cols={3} spacing="sm">
        <NumberInput label="vCPUs" allowDecimal={false} {...figure} {...form.getInputProps("vcpus")} />
        <NumberInput label="Memory, GiB" {...figure} {...form.getInputProps("memoryGib")} />
        <NumberInput
          label="Disk, GiB"
          disabled={!hasDisk(values)}
          {...figure}
          {...form.getInputProps("diskGib")}
        />
      </SimpleGrid>
      <SimpleGrid {...PAIR}>
        <NativeSelect
          label="Storage"
          data={templates.map((value) => ({ value, label: storageOf(value).label }))}
          description={
            storageOf(values.template).moves
              ? "It can move between hosts."
              : "It can never move to another host."
          }
          inputWrapperOrder={["label", "input", "description"]}
          {...form.getInputProps("template")}
        />
        <HostField label="Host" {...form.getInputProps("host")} />
        {needsMirror(values) && (
          <HostField
            label="Mirror's host"
            required
            placeholder="Choose one"
            except={values.host}
            {...form.getInputProps("mirror")}
          />
        )}
        {hypervisors.length > 1 && (
          <NativeSelect label="Hypervisor" data={hypervisors} {...form.getInputProps("hypervisor")} />
        )}
      </SimpleGrid>
      <NetworkFields form={form} cluster={cluster} />
      <Checkbox label="Start it once it is made" {...form.getInputProps("start", { type: "checkbox" })} />
    </DialogForm>
  );
}

export function CreateGuestForm() {
  const systems = useGet<string[]>("/2/os", { live: ["cluster.config.*", "cluster.node.*"] });
  return (
    <Loaded query={together({ cluster: useCluster(), systems })}>{(loaded) => <Fields {...loaded} />}</Loaded>
  );
}
