import { Checkbox, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useQuery } from "@tanstack/react-query";
import { useAction } from "../../api/queries.ts";
import { Loaded } from "../../parts/states.tsx";
import { ACTIONS, wayToActive } from "../actions/catalogue.ts";
import type { Stage } from "../actions/runs.ts";
import { deploymentStages, prepare } from "../actions/stages.ts";
import { counted, subjectOf, TargetList, type Targets } from "../actions/targets.tsx";
import type { MachineDetail } from "../machine.ts";
import { readDetail } from "../reading.ts";
import { useStores } from "../section.tsx";
import { type Deployment, deploymentChecks, imageOf, maskedUrlProblem } from "./deployment.ts";
import { FormButtons, focusFirstError } from "./form-buttons.tsx";
import { useStillOpen } from "./still-open.ts";

interface Props extends Targets {
  action: "deploy" | "rebuild";
  close(): void;
}

const WAY = {
  manage: "Check the BMC",
  provide: "Clean, which erases every disk",
  deploy: "Write the image over the root disk, and boot it",
};

function Plan({ action, machines }: Props) {
  const ways = machines.map((machine) => (action === "rebuild" ? ["deploy"] : wayToActive(machine)));
  const steps = Object.entries(WAY)
    .map(([verb, text]) => ({ text, count: ways.filter((way) => way.includes(verb)).length }))
    .filter(({ count }) => count > 0);
  return (
    <div className="machine-targets">
      <Text size="sm" fw={600}>
        What will happen
      </Text>
      <ol>
        {steps.map(({ text, count }) => (
          <li key={text}>
            {text}
            {count < machines.length && ` (${counted(count)})`}
          </li>
        ))}
      </ol>
      {steps.length > 1 && (
        <Text size="xs" c="dimmed" mt={4}>
          This tab starts each step when the one before has ended, so keep it open until the last has begun.
        </Text>
      )}
    </div>
  );
}

function Fields({ only, ...props }: Props & { only?: MachineDetail }) {
  const { action, machines, close } = props;
  const { runs } = useStores();
  const isStillOpen = useStillOpen();
  const { label } = ACTIONS[action];
  const given = only && imageOf(only);
  const form = useForm({
    initialValues: {
      image: "",
      checksum: "",
      ...given,
      sshKeys: "",
      userData: "",
      agreed: false,
    },
    validate: {
      image: (image) => maskedUrlProblem(image, given?.image) ?? deploymentChecks.image(image),
      checksum: (checksum, values) =>
        maskedUrlProblem(checksum, given?.checksum) ?? deploymentChecks.checksum(checksum, values),
      sshKeys: deploymentChecks.sshKeys,
      agreed: (agreed) => (agreed ? null : "Confirm this to go on."),
    },
  });
  // One machine is checked while the dialog can still be corrected. Of many, each gets a result of its own.
  const { mutate, isPending, error } = useAction(
    async (values: Deployment) => {
      for (const machine of only ? machines : []) await prepare(machine, values);
      if (!isStillOpen()) return;
      runs.start(`${label} ${subjectOf(machines)}`, machines, (machine) => {
        const check: Stage = {
          doing: "Checking the image",
          send: (options) => prepare(machine, values, options),
        };
        return [...(only ? [] : [check]), ...deploymentStages(machine, values, action)];
      });
    },
    { inlineError: true, onSuccess: close },
  );
  const mono = {
    input: {
      fontFamily: "var(--mantine-font-family-monospace)",
      fontSize: 12,
      wordBreak: "break-all" as const,
    },
  };
  const keepsDrive = only ? "configdrive" in only.instance_info : action === "rebuild";

  return (
    <form noValidate onSubmit={form.onSubmit((values) => mutate(values), focusFirstError)}>
      <Stack gap="sm">
        <TargetList {...props} />
        <TextInput
          label="Image URL"
          description="A whole-disk image, raw or qcow2, from a source that the bridge allows."
          placeholder="https://images.example.com/debian-13.qcow2"
          required
          autoFocus
          data-autofocus
          spellCheck={false}
          {...form.getInputProps("image")}
        />
        <TextInput
          label="Checksum"
          description="A SHA-256, SHA-512 or MD5 digest, or the URL of a checksum file."
          spellCheck={false}
          {...form.getInputProps("checksum")}
        />
        <Textarea
          label="SSH public keys"
          description="Optional, one on each line. They reach cloud-init on a config drive."
          placeholder="ssh-ed25519 AAAA..."
          rows={3}
          resize="vertical"
          spellCheck={false}
          styles={mono}
          {...form.getInputProps("sshKeys")}
        />
        <Textarea
          label="User data"
          description={`Optional, and stored encrypted.${keepsDrive ? " With no keys and no user data, the last config drive is written again." : ""}`}
          placeholder="#cloud-config"
          rows={3}
          resize="vertical"
          spellCheck={false}
          styles={mono}
          {...form.getInputProps("userData")}
        />
        <Plan {...props} />
        <Checkbox
          label={`The data on ${subjectOf(machines)} may be destroyed`}
          aria-invalid={Boolean(form.errors.agreed)}
          {...form.getInputProps("agreed", { type: "checkbox" })}
        />
        <FormButtons error={error} label={label} close={close} loading={isPending} />
      </Stack>
    </form>
  );
}

/** For one machine, it starts from the image that the machine has been given. */
export function DeployForm(props: Props) {
  const uuid = props.machines.length === 1 ? props.machines[0]?.uuid : undefined;
  const detail = useQuery({
    queryKey: ["machine to deploy", uuid],
    queryFn: ({ signal }) => (uuid ? readDetail(uuid, { signal }) : null),
    gcTime: 0,
  });
  return <Loaded query={detail}>{(only) => <Fields {...props} only={only ?? undefined} />}</Loaded>;
}
