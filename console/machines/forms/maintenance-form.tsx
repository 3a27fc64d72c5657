import { Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { maintenanceStage } from "../actions/stages.ts";
import { subjectOf, TargetList, type Targets } from "../actions/targets.tsx";
import { useStores } from "../section.tsx";
import { FormButtons } from "./form-buttons.tsx";

export function MaintenanceForm({ close, ...targets }: Targets & { close(): void }) {
  const { runs } = useStores();
  const form = useForm({ initialValues: { reason: "" } });
  const submit = form.onSubmit(({ reason }) => {
    const title = `Start maintenance of ${subjectOf(targets.machines)}`;
    runs.start(title, targets.machines, (machine) => [maintenanceStage(machine, reason.trim())]);
    close();
  });
  return (
    <form onSubmit={submit}>
      <Stack>
        <Text size="sm">
          A machine in maintenance is not deployed or allocated, and its power is left as it is found. What
          runs on it keeps running.
        </Text>
        <TargetList {...targets} />
        <TextInput
          label="Reason"
          description="Shown to whoever looks at the machine."
          maxLength={4096}
          data-autofocus
          {...form.getInputProps("reason")}
        />
        <FormButtons label="Start maintenance" close={close} />
      </Stack>
    </form>
  );
}
