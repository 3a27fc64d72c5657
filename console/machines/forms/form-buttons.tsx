import { Button, Group } from "@mantine/core";

interface Props {
  label: string;
  close(): void;
  loading?: boolean;
  destroys?: boolean;
}

export const FormButtons = ({ label, close, loading, destroys }: Props) => (
  <Group justify="flex-end" gap="xs">
    <Button variant="default" onClick={close}>
      Cancel
    </Button>
    <Button type="submit" color={destroys ? "red" : undefined} loading={loading}>
      {label}
    </Button>
  </Group>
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
