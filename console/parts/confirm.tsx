import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/queries.ts";
import { InlineError } from "./states.tsx";

interface Question {
  /** As in "Delete sim-1?". */
  title: string;
  /** What will be lost. */
  body: ReactNode;
  /** The button's verb. */
  confirmLabel: string;
  /** For what cannot be made again: the name that must be typed first. */
  typeToConfirm?: string;
  success?: string;
  /** The dialog stays open while it runs, and shows its error. */
  action(): Promise<unknown>;
}

function Confirmation({
  body,
  confirmLabel,
  typeToConfirm,
  success,
  action,
  close,
}: Question & { close(): void }) {
  const [typed, setTyped] = useState("");
  const { mutate, isPending, error } = useAction(action, { success, inlineError: true, onSuccess: close });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate();
      }}
    >
      <Stack>
        <Text component="div" size="sm">
          {body}
        </Text>
        {typeToConfirm && (
          <TextInput
            label={`Type ${typeToConfirm} to confirm`}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
            autoComplete="off"
            data-autofocus
          />
        )}
        <InlineError error={error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close} data-autofocus>
            Cancel
          </Button>
          <Button type="submit" color="red" loading={isPending} disabled={typed !== (typeToConfirm ?? "")}>
            {confirmLabel}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** Asks before something is destroyed or interrupted. */
export function confirmDestroy(question: Question): void {
  const id: string = modals.open({
    title: question.title,
    children: <Confirmation {...question} close={() => modals.close(id)} />,
  });
}
