/** The pages that stand in for one that cannot be shown. */
import { Button } from "@mantine/core";
import { CircleAlert, Compass, Globe } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, Outlet, useRouteError } from "react-router";
import { messageOf } from "../api/errors.ts";
import { PageHeader } from "../parts/page-header.tsx";
import { Panel } from "../parts/panel.tsx";
import { EmptyState } from "../parts/states.tsx";
import { SYSTEM } from "../session/keystone.ts";
import { useScopes } from "../session/scope-menu.tsx";
import { switchScope } from "../session/signing.ts";
import { useSession } from "../session/store.ts";

const DeadEnd = ({ heading, ...state }: ComponentProps<typeof EmptyState> & { heading: string }) => (
  <>
    <PageHeader title={heading} />
    <Panel>
      <EmptyState {...state} />
    </Panel>
  </>
);

const toOverview = (
  <Button component={Link} to="/" variant="default">
    Go to the overview
  </Button>
);

export const NotFound = () => (
  <DeadEnd
    heading="Page not found"
    icon={Compass}
    title="There is no page at this address"
    action={toOverview}
  >
    The link may be mistyped, or from another version of Rackwire.
  </DeadEnd>
);

/** After an upgrade, the files of the pages that an open tab has not yet loaded are gone. */
export const Crashed = () => (
  <DeadEnd
    heading="Something went wrong"
    icon={CircleAlert}
    tone="bad"
    title="This page could not be shown"
    action={<Button onClick={() => location.reload()}>Reload</Button>}
  >
    <p>If Rackwire has been upgraded or was out of reach, a reload mends it.</p>
    {messageOf(useRouteError())}
  </DeadEnd>
);

export function SystemOnly() {
  const { project } = useSession();
  const may = useScopes().data?.some(({ id }) => id === SYSTEM);
  if (!project) return <Outlet />;
  return (
    <DeadEnd
      heading="Outside this project"
      icon={Globe}
      title="This page is about the whole system"
      action={
        may ? <Button onClick={() => switchScope(SYSTEM)}>Switch to the whole system</Button> : toOverview
      }
    >
      You are working in the project {project.name}. {may || "The page needs a role on the system."}
    </DeadEnd>
  );
}
