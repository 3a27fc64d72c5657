import { ModalsProvider } from "@mantine/modals";
import { QueryClientProvider } from "@tanstack/react-query";
import { useState } from "react";
import { createQueryClient } from "../api/queries.ts";
import { LiveUpdates } from "../live/live.tsx";
import { useTimeLeft } from "../session/renewal.tsx";
import { SignIn } from "../session/sign-in.tsx";
import { scopeOf, useStoredSession } from "../session/store.ts";
import { Layout } from "./layout.tsx";

function Scope({ ended }: { ended: boolean }) {
  const [client] = useState(createQueryClient);
  return (
    <QueryClientProvider client={client}>
      <LiveUpdates paused={ended}>
        <ModalsProvider>
          <Layout />
        </ModalsProvider>
      </LiveUpdates>
    </QueryClientProvider>
  );
}

export function Root() {
  const session = useStoredSession();
  const ended = useTimeLeft() === 0;
  // A session that ends in use keeps its page. One that had ended before the page loaded has none to keep.
  const [wasInUse, setWasInUse] = useState(!ended);
  if (!ended && !wasInUse) setWasInUse(true);
  if (!session || !wasInUse) return <SignIn expired={session !== null} />;
  // The key drops all that was read as another user, or in another scope.
  return <Scope key={`${session.user.id} ${scopeOf(session)}`} ended={ended} />;
}
