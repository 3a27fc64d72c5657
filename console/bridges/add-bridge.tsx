import { Code, Group, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api } from "../api/client.ts";
import { Copyable } from "../parts/copyable.tsx";
import { DialogForm, DoneButton, itemsOf } from "../parts/dialog-form.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { BRIDGES, useBridges } from "./bridges.ts";
import { SETUP_CHECKS } from "./setup-checks.ts";
import { type Setup, setupLine } from "./setup-line.ts";

function Instructions(setup: Setup) {
  const connected = useBridges().data?.find(({ name }) => name === setup.name)?.connected;
  return (
    <Stack>
      <Text size="sm">
        Paste this into a shell on a host in the datacenter that has <Code>rackwire-bridge</Code>. It holds
        the token, which is not shown again.
      </Text>
      <Copyable block text={setupLine(setup)} label="the line" />
      <Text size="sm" c="dimmed">
        With a self-signed certificate, add <Code>ca_file</Code> at the top of <Code>bridge.toml</Code>.
        Network boot, OVN and guests are set up there too.
      </Text>
      <Group justify="space-between">
        <span role="status">
          <StatusBadge tone={connected ? "good" : "busy"}>
            {connected ? "It has connected" : "Waiting for it to connect"}
          </StatusBadge>
        </span>
        <DoneButton />
      </Group>
    </Stack>
  );
}

export function AddBridge() {
  const form = useForm({
    initialValues: {
      name: "",
      conductor_group: "",
      url: location.origin,
      bmc_networks: "",
      machine_networks: "",
      image_sources: "",
    },
    validate: SETUP_CHECKS,
  });
  async function add({ name, conductor_group, url, ...lists }: typeof form.values): Promise<Setup> {
    const { token } = await api.post<{ token: string }>(BRIDGES, { name, conductor_group });
    const allow = Object.fromEntries(Object.entries(lists).map(([key, text]) => [key, itemsOf(text)]));
    return { name, token, url: new URL(url).origin, allow };
  }
  return (
    <DialogForm
      form={form}
      action={add}
      submitLabel="Add bridge"
      outcome={(setup) => <Instructions {...setup} />}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput
          label="Name"
          placeholder="site-a"
          required
          data-autofocus
          {...form.getInputProps("name")}
        />
        <TextInput
          label="Conductor group"
          placeholder="The default group"
          {...form.getInputProps("conductor_group")}
        />
      </SimpleGrid>
      <TextInput
        label="Rackwire's address"
        description="As the bridge's host reaches it."
        required
        {...form.getInputProps("url")}
      />
      <Text size="sm" c="dimmed">
        The bridge reaches only what you list here. Put commas between several.
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput label="BMC networks" placeholder="10.0.0.0/24" {...form.getInputProps("bmc_networks")} />
        <TextInput
          label="Machine networks"
          placeholder="10.1.0.0/24"
          {...form.getInputProps("machine_networks")}
        />
      </SimpleGrid>
      <TextInput
        label="Image sources"
        placeholder="https://images.example.com/os/"
        {...form.getInputProps("image_sources")}
      />
    </DialogForm>
  );
}
