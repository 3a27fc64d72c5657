import { Code } from "@mantine/core";
import { Network } from "lucide-react";
import { Facts, Panel } from "../parts/panel.tsx";
import { RelativeTime } from "../parts/relative-time.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { type OvnStatus, ovnTone, useOvn } from "./bridges.ts";

function Status(ovn: OvnStatus) {
  if (ovn.state === "detached")
    return (
      <EmptyState icon={Network} title="No OVN is attached">
        Networks are recorded, but move no packets until a bridge has <Code>[ovn]</Code> in its config.
      </EmptyState>
    );
  return (
    <Facts
      facts={{
        State: <StatusBadge tone={ovnTone(ovn)}>{ovn.state}</StatusBadge>,
        ...(ovn.problem && { Problem: ovn.problem }),
        ...(ovn.state === "halted" && {
          "To go on": (
            <>
              Read <Code>rackwire ovn plan</Code>, then run <Code>rackwire ovn accept</Code>.
            </>
          ),
        }),
        Bridge: ovn.bridge,
        Database: ovn.database,
        Lag: ovn.lag && `${ovn.lag.seconds} s, with ${ovn.pending_changes ?? 0} changes pending`,
        ...(ovn.warnings.length > 0 && {
          Warnings: ovn.warnings.map((warning) => <div key={warning}>{warning}</div>),
        }),
        "Drift repaired": ovn.repairs,
        ...(ovn.last_repairs.length > 0 && {
          "Last repairs": ovn.last_repairs.map(({ at, action, table, key }) => (
            <div key={`${at} ${table} ${key}`}>
              <RelativeTime time={at} />: {action} {table} {key}
            </div>
          )),
        }),
      }}
    />
  );
}

export function OvnPanel() {
  return (
    <Panel title="OVN">
      <Loaded query={useOvn()}>{(ovn) => <Status {...ovn} />}</Loaded>
    </Panel>
  );
}
