import type { ReactNode } from "react";
import { hasStatus } from "../api/errors.ts";
import { PageHeader } from "./page-header.tsx";
import { Panel } from "./panel.tsx";
import { ErrorState, LoadingState } from "./states.tsx";

interface Props<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  /** The heading until it has loaded. */
  title: string;
  parent: { label: string; to: string };
  children(data: Data): ReactNode;
}

/** One resource's page, which keeps its heading and its way back while it loads or is gone. */
export function ResourcePage<Data>({
  query: { data, error, refetch },
  title,
  parent,
  children,
}: Props<Data>) {
  if (data !== undefined && !hasStatus(error, 403, 404)) return children(data);
  return (
    <>
      <PageHeader title={title} parent={parent} />
      <Panel flush>{error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />}</Panel>
    </>
  );
}
