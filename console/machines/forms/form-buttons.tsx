import { Button, Group, Stack } from "@mantine/core";
import { InlineError } from "../../parts/states.tsx";

interface Props {
  label: string;
  close(): void;
  loading?: boolean;
  destroys?: boolean;
  error?: unknown;
}

/** The foot of a form, which stays in sight while the fields scroll. */
export const FormButtons = ({ label, close, loading, destroys, error }: Props) => (
  <Stack gap="xs" className="machine-form-buttons">
    <InlineError error={error} />
    <Group justify="flex-end" gap="xs">
      <Button variant="default" onClick={close}>
        Cancel
      </Button>
      <Button type="submit" color={destroys ? "red" : undefined} loading={loading}>
        {label}
      </Button>
    </Group>
  </Stack>
);

/** For `form.onSubmit`: puts the keyboard in the first field that is wrong. */
export function focusFirstError(): void {
  requestAnimationFrame(() => {
    const field = document.querySelector<HTMLElement>("[role=dialog] [aria-invalid=true]");
    field?.focus({ preventScroll: true });
    // The middle, so that the message below it shows too.
    field?.scrollIntoView({ block: "center" });
  });
}
