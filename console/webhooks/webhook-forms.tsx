import { NumberInput, Select, Stack, TagsInput, Text, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api } from "../api/client.ts";
import { EVENT_TYPES } from "../events/event-types.ts";
import { Copyable } from "../parts/copyable.tsx";
import { DialogForm, DoneButton, itemsOf } from "../parts/dialog-form.tsx";
import { WEBHOOKS, type Webhook, webhookPath } from "./webhooks.ts";

export const SETTINGS = "/rackwire/v1/settings";

const OVERLAPS = [
  { value: "0", label: "Not at all" },
  { value: "3600", label: "For an hour" },
  { value: "86400", label: "For a day" },
  { value: "604800", label: "For a week" },
];

type Issued = { secret?: string };

const showSecret = ({ secret = "" }: Issued) => (
  <Stack>
    <Text size="sm">
      The receiver checks each message's signature with this secret, as Standard Webhooks specifies. It is not
      shown again.
    </Text>
    <Copyable block text={secret} label="the secret" />
    <DoneButton />
  </Stack>
);

/** Creates one, or edits `webhook`. */
export function WebhookForm({ webhook }: { webhook?: Webhook }) {
  const form = useForm({
    initialValues: { url: webhook?.url ?? "", name: webhook?.name ?? "", types: webhook?.types ?? [] },
  });
  function save(values: typeof form.values) {
    if (!webhook) return api.post<Issued>(WEBHOOKS, values);
    const changes = Object.entries(values).filter(([name]) => form.isDirty(name));
    return api.patch<Issued>(webhookPath(webhook.id), Object.fromEntries(changes));
  }
  return (
    <DialogForm
      form={form}
      action={save}
      submitLabel={webhook ? "Save" : "Create webhook"}
      outcome={webhook ? undefined : showSecret}
    >
      <TextInput
        label="URL"
        description="It must lie within a destination that an admin has allowed."
        placeholder="https://hooks.example.com/rackwire"
        required
        data-autofocus
        {...form.getInputProps("url")}
      />
      <TextInput label="Name" {...form.getInputProps("name")} />
      {webhook?.kind !== "nova" && (
        <TagsInput
          label="Event types"
          description="With none, it gets every event."
          placeholder="Add a type"
          data={EVENT_TYPES}
          splitChars={[",", " "]}
          {...form.getInputProps("types")}
        />
      )}
    </DialogForm>
  );
}

export function RotateForm({ webhook }: { webhook: Webhook }) {
  const form = useForm({ initialValues: { overlap: "86400" } });
  const rotate = ({ overlap }: typeof form.values) =>
    api.put<Issued>(`${webhookPath(webhook.id)}/secret`, { overlap_seconds: Number(overlap) });
  return (
    <DialogForm form={form} action={rotate} submitLabel="Rotate the secret" outcome={showSecret}>
      <Select
        label="Keep signing with the old secret too"
        data={OVERLAPS}
        allowDeselect={false}
        {...form.getInputProps("overlap")}
      />
    </DialogForm>
  );
}

export function CursorForm({ webhook }: { webhook: Webhook }) {
  const form = useForm({ initialValues: { cursor: webhook.cursor } });
  return (
    <DialogForm
      form={form}
      action={(values: typeof form.values) => api.patch(webhookPath(webhook.id), values)}
      submitLabel="Move"
    >
      <NumberInput
        label="Go on after the event"
        description="An earlier id sends events again. A stuck event's own id skips it, for good."
        min={0}
        allowDecimal={false}
        hideControls
        required
        data-autofocus
        {...form.getInputProps("cursor")}
      />
    </DialogForm>
  );
}

export function DestinationsForm({ destinations }: { destinations: string[] }) {
  const form = useForm({ initialValues: { text: destinations.join("\n") } });
  return (
    <DialogForm
      form={form}
      action={({ text }: typeof form.values) => api.patch(SETTINGS, { webhook_destinations: itemsOf(text) })}
      submitLabel="Save"
    >
      <Textarea
        label="Destinations"
        description="One URL a line. Each allows all the paths below it, and https://*.example.com every host below that name. A webhook that is no longer allowed waits."
        rows={5}
        spellCheck={false}
        data-autofocus
        {...form.getInputProps("text")}
      />
    </DialogForm>
  );
}
