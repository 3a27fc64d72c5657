import {
  ActionIcon,
  type MantineColorScheme,
  Menu,
  PasswordInput,
  Text,
  useMantineColorScheme,
} from "@mantine/core";
import { matchesField, useForm } from "@mantine/form";
import { Check, CircleUser, KeyRound, LogOut, type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { path } from "../api/client.ts";
import { send } from "../api/send.ts";
import { DialogForm, openDialog } from "../parts/dialog-form.tsx";
import type { SignedIn } from "./remembered.ts";
import { signIn, signOut } from "./signing.ts";
import { signInKind, useStoredSession } from "./store.ts";

const THEMES: [MantineColorScheme, string, LucideIcon][] = [
  ["light", "Light", Sun],
  ["dark", "Dark", Moon],
  ["auto", "As the device", Monitor],
];

function OwnPasswordForm({ session: { user, domain } }: { session: SignedIn }) {
  const form = useForm({
    initialValues: { original_password: "", password: "", again: "" },
    validate: { again: matchesField("password", "The two differ.") },
  });
  async function change({ original_password, password }: typeof form.values) {
    await send("POST", path`/v3/users/${user.id}/password`, { user: { original_password, password } });
    // The change has revoked every token.
    await signIn({ name: user.name, password, domain });
  }
  return (
    <DialogForm form={form} action={change} submitLabel="Change password" success="Your password is changed.">
      <PasswordInput
        label="Current password"
        autoComplete="current-password"
        required
        data-autofocus
        {...form.getInputProps("original_password")}
      />
      <PasswordInput
        label="New password"
        autoComplete="new-password"
        required
        {...form.getInputProps("password")}
      />
      <PasswordInput
        label="Repeat it"
        autoComplete="new-password"
        required
        {...form.getInputProps("again")}
      />
    </DialogForm>
  );
}

export function AccountMenu() {
  const session = useStoredSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  if (!session) return null;
  return (
    <Menu width={230}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" radius="xl" aria-label="Account">
          <CircleUser size={22} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          <Text size="sm" fw={600} c="var(--mantine-color-text)" truncate>
            {session.user.name}
          </Text>
          {signInKind === "none" && "Sign-in is off: everyone is admin."}
          {session.parent && session.roles.join(", ")}
        </Menu.Label>
        <Menu.Divider />
        <Menu.Label>Theme</Menu.Label>
        {THEMES.map(([scheme, label, Icon]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon size={15} />}
            rightSection={scheme === colorScheme && <Check size={15} />}
            aria-current={scheme === colorScheme}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        {session.secret && <Menu.Divider />}
        {session.parent && (
          <Menu.Item
            leftSection={<KeyRound size={15} />}
            onClick={() => openDialog("Change your password", <OwnPasswordForm session={session} />)}
          >
            Change password
          </Menu.Item>
        )}
        {session.secret && (
          <Menu.Item leftSection={<LogOut size={15} />} onClick={signOut}>
            Sign out
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
