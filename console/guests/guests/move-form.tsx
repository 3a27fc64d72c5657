import { Checkbox, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api, path } from "../../api/client.ts";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { HostField } from "../hosts/host-field.tsx";
import { useJobSubmission } from "../jobs/submitting.ts";
import type { Guest } from "../resources.ts";
import { hasLostHost } from "./status.tsx";

export function MoveForm({ guest, way }: { guest: Guest; way: "migrate" | "failover" }) {
  const submit = useJobSubmission();
  const form = useForm({ initialValues: { target: null as string | null, pauses: false, isVouched: false } });
  const [mirror] = guest.snodes;
  const isMigration = way === "migrate";
  const move = ({ target, pauses, isVouched }: typeof form.values) =>
    submit(
      api.put(path`/2/instances/${guest.name}/${way}`, {
        ...(target && { target_node: target }),
        ...(pauses && { mode: "non-live" }),
        ...(isVouched && { ignore_consistency: true }),
      }),
    );
  return (
    <DialogForm form={form} submitLabel={isMigration ? "Migrate" : "Fail over"} action={move}>
      <Text size="sm">
        {isMigration
          ? `It keeps running while it moves from ${guest.pnode}.`
          : `It is shut down on ${guest.pnode}, losing what is in its memory, and starts on the new host if it should be running.`}
        {mirror && ` It goes to ${mirror}, which has the mirror of its disks.`}
      </Text>
      {!mirror && <HostField label="New host" except={guest.pnode} {...form.getInputProps("target")} />}
      {isMigration && (
        <Checkbox
          label="Pause it for the move"
          description="For a guest whose memory changes faster than it can be sent."
          {...form.getInputProps("pauses", { type: "checkbox" })}
        />
      )}
      {!isMigration && hasLostHost(guest) && (
        <Checkbox
          color="red"
          label={`I have made sure that ${guest.pnode} is off`}
          description="Needed if its power cannot be cut through a BMC. If it is in fact running, two copies write to one disk and ruin it."
          {...form.getInputProps("isVouched", { type: "checkbox" })}
        />
      )}
    </DialogForm>
  );
}
