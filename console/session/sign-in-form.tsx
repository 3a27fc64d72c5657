import { Anchor, Button, Code, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useState } from "react";
import { InlineError } from "../parts/states.tsx";
import { signIn, signInWithToken } from "./signing.ts";
import { signInKind, useStoredSession } from "./store.ts";

/** With `renewing`, it asks only for the password of whoever was signed in. */
export function SignInForm({ renewing, onDone }: { renewing?: boolean; onDone?(): void }) {
  const last = useStoredSession();
  const form = useForm({
    initialValues: {
      name: last?.user.name ?? "",
      password: "",
      domain: last?.domain || "Default",
      project: "",
    },
  });
  const [error, setError] = useState<unknown>();
  const [showsMore, setShowsMore] = useState(false);
  const byToken = signInKind === "token";

  const submit = form.onSubmit((values) => {
    setError(undefined);
    return (byToken ? signInWithToken(values.password.trim()) : signIn(values)).then(onDone, setError);
  });

  return (
    <form onSubmit={submit}>
      <Stack>
        {!byToken && (
          <TextInput
            label="User name"
            autoComplete="username"
            autoCapitalize="none"
            required
            withAsterisk={false}
            readOnly={renewing}
            autoFocus={!last}
            {...form.getInputProps("name")}
          />
        )}
        <PasswordInput
          label={byToken ? "Token" : "Password"}
          description={
            byToken && (
              <>
                From your Keystone: <Code>openstack token issue -f value -c id</Code>
              </>
            )
          }
          autoComplete={byToken ? "off" : "current-password"}
          required
          withAsterisk={false}
          autoFocus={byToken || !!last}
          data-autofocus
          {...form.getInputProps("password")}
        />
        {showsMore && (
          <>
            <TextInput
              label="Project"
              placeholder="The whole system, if you may"
              autoFocus
              {...form.getInputProps("project")}
            />
            <TextInput label="Your domain" required withAsterisk={false} {...form.getInputProps("domain")} />
          </>
        )}
        <InlineError error={error} />
        <Button type="submit" loading={form.submitting}>
          Sign in
        </Button>
        {!(byToken || renewing || showsMore) && (
          <Anchor component="button" type="button" size="sm" onClick={() => setShowsMore(true)}>
            Choose a project or domain
          </Anchor>
        )}
      </Stack>
    </form>
  );
}
