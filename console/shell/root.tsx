import { ModalsProvider } from "@mantine/modals";
import { QueryClientProvider } from "@tanstack/react-query";
import { useState } from "react";
import { createQueryClient } from "../api/queries.ts";
import { LiveUpdates } from "../live/live.tsx";
import { SignIn } from "../session/sign-in.tsx";
import { useStoredSession } from "../session/store.ts";
import { Layout } from "./layout.tsx";

function SignedIn() {
  const [client] = useState(createQueryClient);
  return (
    <QueryClientProvider client={client}>
      <LiveUpdates paused={false}>
        <ModalsProvider>
          <Layout />
        </ModalsProvider>
      </LiveUpdates>
    </QueryClientProvider>
  );
}

export function Root() {
  const session = useStoredSession();
  return session ? <SignedIn key={`${session.user.id} ${session.project?.id}`} /> : <SignIn />;
}
