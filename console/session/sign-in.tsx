import { Center, Paper, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import icon from "../icon.svg";
import { SignInForm } from "./sign-in-form.tsx";

export function SignIn({ expired }: { expired: boolean }) {
  useDocumentTitle("Sign in · Rackwire");
  return (
    <Center component="main" className="sign-in" mih="100dvh" p="md">
      <Stack w={380} gap="lg">
        <Stack align="center" ta="center" gap={4}>
          <img src={icon} alt="" width={52} height={52} />
          <Title order={1} mt="xs">
            Sign in to Rackwire
          </Title>
          <Text c="dimmed" size="sm">
            {expired
              ? "Your session has ended. Sign in to go on where you were."
              : "Your machines, networks and guests, in one place."}
          </Text>
        </Stack>
        <Paper withBorder shadow="sm" p="xl">
          <SignInForm />
        </Paper>
      </Stack>
    </Center>
  );
}
