/** What stands in for content that is not there. */
import { Alert, Button, Skeleton, Stack, Text } from "@mantine/core";
import { CircleAlert, Inbox, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, hasStatus, messageOf } from "../api/errors.ts";
import type { Tone } from "./status-badge.tsx";

interface EmptyProps {
  icon?: LucideIcon;
  tone?: Tone;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon = Inbox, tone = "neutral", title, children, action }: EmptyProps) {
  return (
    <Stack align="center" ta="center" gap={6} px="md" py={40}>
      <span className="tone-icon" data-tone={tone} style={{ width: 44, height: 44 }}>
        <Icon size={22} />
      </span>
      <Text fw={600} mt={4}>
        {title}
      </Text>
      {children && (
        <Text component="div" c="dimmed" size="sm" maw="min(100%, 28rem)">
          {children}
        </Text>
      )}
      {action && <div style={{ marginTop: 10 }}>{action}</div>}
    </Stack>
  );
}

export function LoadingState({ rows = 4 }: { rows?: number }) {
  const widths = Array.from({ length: rows }, (_, row) => 100 - row * (40 / rows));
  return (
    <Stack role="status" aria-label="Loading" aria-busy p="md" gap="md">
      {widths.map((width) => (
        <Skeleton key={width} height={18} width={`${width}%`} />
      ))}
    </Stack>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry?: () => void }) {
  if (hasStatus(error, 403))
    return (
      <EmptyState icon={Lock} title="You may not see this">
        Your roles in this scope do not allow it. Another scope may.
      </EmptyState>
    );
  if (hasStatus(error, 404))
    return (
      <EmptyState icon={SearchX} title="Not found">
        {messageOf(error)}
      </EmptyState>
    );
  return (
    <div role="alert">
      <EmptyState
        icon={CircleAlert}
        tone="bad"
        title="This could not be loaded"
        action={
          retry && (
            <Button variant="default" onClick={() => retry()}>
              Try again
            </Button>
          )
        }
      >
        {messageOf(error)}
        {error instanceof ApiError && error.requestId && (
          <Text size="xs" ff="monospace" mt={4}>
            {error.requestId}
          </Text>
        )}
      </EmptyState>
    </div>
  );
}

/** Why a form was refused. It shows nothing without an error. */
export function InlineError({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} p="sm">
      {messageOf(error)}
    </Alert>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A query's data, or else its loading or error state. Data outlasts an outage, but not a deletion. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>) {
  if (data !== undefined && !hasStatus(error, 403, 404)) return children(data);
  return error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />;
}
