import {
  Autocomplete,
  Button,
  Checkbox,
  Grid,
  NativeSelect,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useForm } from "@mantine/form";
import { Footprints } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { useSearchParams } from "react-router";
import { isNetworkDevice, Owner } from "../../../src/network/ports/owners.ts";
import type { Trace } from "../../../src/network/trace/answer-schema.ts";
import { hasStatus } from "../../api/errors.ts";
import { useGet } from "../../api/queries.ts";
import { Choice } from "../../parts/choice.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../../parts/states.tsx";
import { useSetUrlState } from "../../parts/url-state.ts";
import { portOption, roleOf } from "../ports/port-table.tsx";
import { GROUP_EVENTS, NETWORK_EVENTS, PORT_EVENTS, usePorts } from "../queries.ts";
import { addressesOf, grouped } from "../resources.ts";
import { Answer } from "./answer.tsx";
import { faultsOf, type Question, questionIn, tidied, tracePath } from "./question.ts";

const PROTOCOLS = [
  { value: "icmp", label: "Ping" },
  { value: "tcp", label: "TCP" },
  { value: "udp", label: "UDP" },
];
const EVENTS = [
  ...NETWORK_EVENTS,
  ...PORT_EVENTS,
  ...GROUP_EVENTS,
  "floatingip.*",
  "port_forwarding.*",
  "address_group.*",
  "agent.*",
];

function QuestionForm({ asked, onAsk }: { asked: Question; onAsk(question: Question): void }) {
  const ports = usePorts();
  const form = useForm({ initialValues: asked, validate: faultsOf });
  // Back and Forward change the question.
  const follow = useEffectEvent((_path: string) => form.setValues(asked));
  const askedPath = tracePath(asked);
  useEffect(() => follow(askedPath), [askedPath]);

  const ends = (ports.data ?? [])
    .filter((port) => port.device_owner !== Owner.metadata)
    .flatMap((port) => addressesOf(port).map((address) => ({ address, name: port.name || roleOf(port) })));
  const endsAt = grouped(ends, (end) => end.address);
  const namesAt = (address: string) =>
    endsAt(address)
      .map((end) => end.name)
      .join(", ");
  const addresses = [...new Set(ends.map((end) => end.address))];
  const typed = form.values.to.trim().toLowerCase();
  const isPing = form.values.protocol === "icmp";
  return (
    <form noValidate onSubmit={form.onSubmit((values) => onAsk(tidied(values)))}>
      <Stack gap="sm">
        <Choice
          label="From port"
          required
          query={ports}
          option={(port) => !isNetworkDevice(port.device_owner) && portOption(port)}
          none="There are no ports yet. Add one on a network's page."
          {...form.getInputProps("from")}
        />
        <Autocomplete
          label="To address"
          required
          placeholder="An address, or a port's name"
          data={addresses
            .filter((address) => `${address} ${namesAt(address)}`.toLowerCase().includes(typed))
            .slice(0, 8)}
          filter={({ options }) => options}
          renderOption={({ option }) => (
            <Text size="sm" truncate>
              {option.value} · {namesAt(option.value)}
            </Text>
          )}
          {...form.getInputProps("to")}
        />
        <SimpleGrid cols={2} spacing="sm">
          <NativeSelect label="Protocol" data={PROTOCOLS} {...form.getInputProps("protocol")} />
          <TextInput
            label="Port number"
            inputMode="numeric"
            disabled={isPing}
            required={!isPing}
            {...form.getInputProps("port")}
          />
        </SimpleGrid>
        <TextInput label="Source address" placeholder="The port's own" {...form.getInputProps("source")} />
        <Checkbox
          label="Take every port as plugged in"
          description="To check a design before its machines exist."
          checked={form.values.ignore_status === "true"}
          onChange={({ target }) => form.setFieldValue("ignore_status", target.checked ? "true" : "")}
        />
        <Button type="submit" mt={4}>
          Trace
        </Button>
      </Stack>
    </form>
  );
}

export function TracePage() {
  const asked = questionIn(useSearchParams()[0]);
  const setUrlState = useSetUrlState();
  const isAsked = Boolean(asked.from && asked.to);
  const { data, error, refetch } = useGet<Trace>(tracePath(asked), { enabled: isAsked, live: EVENTS });
  const ask = (question: Question) =>
    tracePath(question) === tracePath(asked) ? refetch() : setUrlState({ ...question }, { push: true });

  function outcome() {
    if (hasStatus(error, 400)) return <InlineError error={error} />;
    if (data && !error) return <Answer trace={data} />;
    if (isAsked)
      return <Panel flush>{error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />}</Panel>;
    return (
      <Panel flush>
        <EmptyState icon={Footprints} title="Would a packet get through?">
          Choose where it starts and where it goes. The trace names each rule and route on its way, and the
          one that stops it.
        </EmptyState>
      </Panel>
    );
  }
  return (
    <>
      <PageHeader
        title="Packet trace"
        description="It works from the record and sends nothing. The answer follows each change."
      />
      <Grid>
        <Grid.Col span={{ base: 12, md: 5, lg: 4 }}>
          <Panel>
            <QuestionForm asked={asked} onAsk={ask} />
          </Panel>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 7, lg: 8 }}>{outcome()}</Grid.Col>
      </Grid>
    </>
  );
}
