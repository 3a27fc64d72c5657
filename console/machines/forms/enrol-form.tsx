import { Checkbox, Radio, Stack } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import * as v from "valibot";
import { api, path } from "../../api/client.ts";
import { messageOf } from "../../api/errors.ts";
import { notifyFailure, notifySuccess, useAction } from "../../api/queries.ts";
import { STAGES } from "../actions/stages.ts";
import { type Machine, machineSchema, nameOf } from "../machine.ts";
import { nodePath } from "../reading.ts";
import { useStores } from "../section.tsx";
import { BLANK_ENROLMENT, type Enrolment, enrolmentChecks, macsOf, nodeOf } from "./enrolment.ts";
import { FormButtons, focusFirstError } from "./form-buttons.tsx";
import { MachineFields } from "./machine-fields.tsx";
import { blameField } from "./refusal.ts";
import { useStillOpen } from "./still-open.ts";

const GOALS = [
  { value: "enroll", label: "Only record it", stages: [] },
  { value: "manageable", label: "Check the BMC", stages: [STAGES.manage] },
  {
    value: "available",
    label: "Check the BMC, erase the disks and make it available",
    stages: [STAGES.manage, STAGES.provide],
  },
];

/** A machine whose ports are refused is removed again. If that fails too, `lacks` says what is missing. */
async function enrol(values: Enrolment): Promise<{ machine: Machine; lacks?: string }> {
  const machine = v.parse(machineSchema, await api.post("/v1/nodes", nodeOf(values)));
  try {
    for (const address of macsOf(values)) await api.post("/v1/ports", { node_uuid: machine.uuid, address });
    return { machine };
  } catch (error) {
    return api.delete(nodePath(machine.uuid)).then(
      () => Promise.reject(error),
      () => ({ machine, lacks: messageOf(error) }),
    );
  }
}

export function EnrolForm({ close }: { close(): void }) {
  const { runs } = useStores();
  const isStillOpen = useStillOpen();
  const navigate = useNavigate();
  const form = useForm({ initialValues: BLANK_ENROLMENT, validate: enrolmentChecks });
  const { mutate, isPending, error } = useAction(
    (values: Enrolment) => enrol(values).catch((refusal) => blameField(form, refusal)),
    {
      inlineError: true,
      onSuccess(result, { goal }) {
        if (!result) return;
        const { machine, lacks } = result;
        const stages = GOALS.find(({ value }) => value === goal)?.stages ?? [];
        if (lacks) notifyFailure(lacks, `${nameOf(machine)} was enrolled without all of its ports`);
        else if (!isStillOpen()) notifySuccess(`${nameOf(machine)} was only recorded, since you cancelled.`);
        else runs.start(`Enrol ${nameOf(machine)}`, [machine], () => stages.map((stage) => stage(machine)));
        if (isStillOpen()) void navigate(path`/machines/${machine.uuid}`, { replace: true });
      },
    },
  );
  const erases = form.values.goal === "available";

  return (
    <form noValidate onSubmit={form.onSubmit((values) => mutate(values), focusFirstError)}>
      <Stack gap="sm">
        <MachineFields form={form} isNew />
        <Radio.Group label="Then" className="machine-fieldset" {...form.getInputProps("goal")}>
          <Stack gap={8} mt={6}>
            {GOALS.map(({ value, label }) => (
              <Radio key={value} value={value} label={label} />
            ))}
          </Stack>
        </Radio.Group>
        {erases && (
          <Checkbox
            label="The data on this machine may be destroyed"
            aria-invalid={Boolean(form.errors.agreed)}
            {...form.getInputProps("agreed", { type: "checkbox" })}
          />
        )}
        <FormButtons
          error={error}
          label={erases ? "Enrol and erase" : "Enrol"}
          destroys={erases}
          close={close}
          loading={isPending}
        />
      </Stack>
    </form>
  );
}
