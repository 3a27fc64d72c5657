import { Button, Group, Stack } from "@mantine/core";
import { modals } from "@mantine/modals";
import { createContext, type FormEventHandler, type ReactNode, use } from "react";
import { useAction } from "../api/queries.ts";
import { InlineError } from "./states.tsx";

const CloseContext = createContext<() => void>(() => undefined);

/** A stray click must not lose what was typed, or a secret that is shown once. */
export function openDialog(title: string, content: ReactNode, size: "md" | "lg" = "md"): void {
  const close = () => modals.close(id);
  const id: string = modals.open({
    title,
    size,
    closeOnClickOutside: false,
    children: <CloseContext value={close}>{content}</CloseContext>,
  });
}

export function DoneButton() {
  return (
    <Group justify="flex-end">
      <Button onClick={use(CloseContext)}>Done</Button>
    </Group>
  );
}

interface Props<Values, Result> {
  /** Mantine's `useForm`. */
  form: { onSubmit(handle: (values: Values) => void): FormEventHandler<HTMLFormElement> };
  action(values: Values): Promise<Result>;
  submitLabel: string;
  success?: string;
  /** What takes the form's place once it has worked. Without it, the dialog closes. */
  outcome?(result: Result): ReactNode;
  children: ReactNode;
}

/** The form in an `openDialog`. It stays open, with the server's reason, if it is refused. */
export function DialogForm<Values, Result>({
  form,
  action,
  submitLabel,
  success,
  outcome,
  children,
}: Props<Values, Result>) {
  const close = use(CloseContext);
  const sent = useAction(action, { success, inlineError: true, onSuccess: outcome ? undefined : close });
  if (sent.isSuccess && outcome) return outcome(sent.data);
  return (
    <form onSubmit={form.onSubmit((values) => sent.mutate(values))}>
      <Stack>
        {children}
        <InlineError error={sent.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button type="submit" loading={sent.isPending}>
            {submitLabel}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** The items of a field that takes several, with commas or spaces between them. */
export const itemsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
