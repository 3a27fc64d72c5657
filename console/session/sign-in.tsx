import { Button, Center, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useState } from "react";
import { InlineError } from "../parts/states.tsx";
import { signIn } from "./store.ts";

export function SignIn() {
  const form = useForm({ initialValues: { name: "", password: "" } });
  const [error, setError] = useState<unknown>();
  return (
    <Center component="main" mih="100dvh">
      <form
        onSubmit={form.onSubmit(({ name, password }) => signIn(name, password, "Default").catch(setError))}
      >
        <Stack w={320}>
          <TextInput label="User name" {...form.getInputProps("name")} />
          <PasswordInput label="Password" {...form.getInputProps("password")} />
          <InlineError error={error} />
          <Button type="submit">Sign in</Button>
        </Stack>
      </form>
    </Center>
  );
}
