import { Stack } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, path } from "../../api/client.ts";
import { useAction } from "../../api/queries.ts";
import type { MachineDetail } from "../machine.ts";
import { nodePath } from "../reading.ts";
import { type Enrolment, enrolmentChecks, maskProblem, patchOf, valuesOf } from "./enrolment.ts";
import { FormButtons, focusFirstError } from "./form-buttons.tsx";
import { MachineFields } from "./machine-fields.tsx";
import { blameField } from "./refusal.ts";

export function EditForm({ machine, close }: { machine: MachineDetail; close(): void }) {
  const navigate = useNavigate();
  const [before] = useState(() => valuesOf(machine));
  const form = useForm<Enrolment>({
    initialValues: before,
    validate: {
      ...enrolmentChecks,
      password: (password) => maskProblem(password, before),
      // A discovered machine has no address yet, and a lessee is not shown it.
      address: (address, values) =>
        address === before.address ? null : enrolmentChecks.address(address, values),
    },
  });
  const { mutate, isPending, error } = useAction(
    async (values: Enrolment) => {
      const patch = patchOf(before, values);
      try {
        if (patch.length > 0) await api.patch(nodePath(machine.uuid), patch);
      } catch (refusal) {
        return blameField(form, refusal);
      }
      // The address bar may hold the old name.
      if (values.name !== before.name)
        await navigate(path`/machines/${machine.uuid}` + location.search, { replace: true });
      close();
    },
    { inlineError: true },
  );
  return (
    <form noValidate onSubmit={form.onSubmit((values) => mutate(values), focusFirstError)}>
      <Stack gap="sm">
        <MachineFields form={form} isNew={false} />
        <FormButtons error={error} label="Save" close={close} loading={isPending} />
      </Stack>
    </form>
  );
}
