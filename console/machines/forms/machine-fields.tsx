/** The fields that enrolling a machine and editing one have in common. */
import {
  Autocomplete,
  NativeSelect,
  PasswordInput,
  Select,
  SimpleGrid,
  Stack,
  Textarea,
  TextInput,
} from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { useList } from "../../api/queries.ts";
import { useProjects } from "../../parts/projects.ts";
import { useSession } from "../../session/store.ts";
import { type Enrolment, protocolOf } from "./enrolment.ts";

type Form = UseFormReturnType<Enrolment>;

const DRIVERS = [
  { value: "redfish", label: "Redfish" },
  { value: "idrac", label: "Dell iDRAC" },
  { value: "ipmi", label: "IPMI" },
  { value: "fake-hardware", label: "Fake hardware, for tests" },
];

const CERTIFICATES = [
  { value: "verify", label: "Signed by a well-known authority" },
  { value: "authority", label: "Signed by this authority, or itself" },
  { value: "skip", label: "Do not check it" },
];

const Pair = SimpleGrid.withProps({ cols: { base: 1, xs: 2 }, spacing: "sm", verticalSpacing: "sm" });

function BmcFields({ form }: { form: Form }) {
  const isRedfish = protocolOf(form.values.driver) === "redfish";
  return (
    <Stack gap="sm" className="machine-fieldset">
      <TextInput
        label="BMC address"
        placeholder={isRedfish ? "https://10.0.0.11" : "10.0.0.11"}
        required
        spellCheck={false}
        {...form.getInputProps("address")}
      />
      <Pair>
        <TextInput label="BMC user" autoComplete="off" {...form.getInputProps("username")} />
        <PasswordInput label="BMC password" autoComplete="new-password" {...form.getInputProps("password")} />
        {isRedfish && (
          <NativeSelect label="Its certificate" data={CERTIFICATES} {...form.getInputProps("certificate")} />
        )}
        <TextInput
          label="Credential on the bridge"
          placeholder="In place of a password"
          {...form.getInputProps("credential")}
        />
      </Pair>
      {isRedfish && form.values.certificate === "authority" && (
        <Textarea
          label="Authority"
          description="A certificate in PEM form, or the path of one on the bridge."
          rows={3}
          spellCheck={false}
          {...form.getInputProps("authority")}
        />
      )}
      {isRedfish && (
        <TextInput
          label="System path"
          placeholder="Only if the BMC has several"
          spellCheck={false}
          {...form.getInputProps("systemId")}
        />
      )}
    </Stack>
  );
}

function OwnerField({ form }: { form: Form }) {
  const { projects, isError } = useProjects();
  const { owner } = form.values;
  // An outside Keystone's projects cannot be listed here.
  if (isError)
    return <TextInput label="Owner" placeholder="A project's ID" {...form.getInputProps("owner")} />;
  const choices = new Map([...(owner ? [[owner, owner] as const] : []), ...projects]);
  return (
    <Select
      label="Owner"
      placeholder="No project"
      searchable
      clearable
      limit={100}
      data={[...choices].map(([value, label]) => ({ value, label }))}
      value={owner || null}
      error={form.errors.owner}
      onChange={(id) => form.setFieldValue("owner", id ?? "")}
    />
  );
}

export function MachineFields({ form, isNew }: { form: Form; isNew: boolean }) {
  const { isSystem } = useSession();
  const conductors = useList<{ conductor_group: string }>("/v1/conductors", "conductors", {
    enabled: isSystem,
  });
  const groups = new Set(conductors.data?.map((each) => each.conductor_group).filter(Boolean));
  return (
    <>
      <Pair>
        <TextInput
          label="Name"
          placeholder="r1-u12"
          data-autofocus
          spellCheck={false}
          {...form.getInputProps("name")}
        />
        {isNew && <NativeSelect label="Driver" data={DRIVERS} {...form.getInputProps("driver")} />}
      </Pair>
      <Textarea
        label="Description"
        rows={1}
        resize="vertical"
        maxLength={4096}
        {...form.getInputProps("description")}
      />
      {protocolOf(form.values.driver) && <BmcFields form={form} />}
      <Stack gap="sm" className="machine-fieldset">
        {isNew && (
          <TextInput
            label="MAC addresses"
            description="Of the NICs that it boots from, separated by spaces. Inspection can find them later."
            placeholder="3c:ec:ef:00:00:01"
            spellCheck={false}
            {...form.getInputProps("macs")}
          />
        )}
        <SimpleGrid cols={{ base: 1, xs: isSystem ? 3 : 2 }} spacing="sm" verticalSpacing="sm">
          <TextInput label="Resource class" maxLength={80} {...form.getInputProps("resourceClass")} />
          {isSystem && <OwnerField form={form} />}
          <Autocomplete
            label="Conductor group"
            placeholder="The default"
            data={[...groups]}
            {...form.getInputProps("group")}
          />
        </SimpleGrid>
      </Stack>
    </>
  );
}
