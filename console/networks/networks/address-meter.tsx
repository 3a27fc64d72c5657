import { Skeleton } from "@mantine/core";
import { Absent } from "../../parts/cells.tsx";
import { Meter } from "../../parts/meter.tsx";
import { useSession } from "../../session/store.ts";
import { describeUse, shareOf, totalUse } from "../address-use.ts";
import type { Held } from "../queries.ts";
import type { Network, Subnet } from "../resources.ts";

export const fullness = (subnets: Subnet[], held: Held | undefined) =>
  totalUse(subnets, (subnet) => held?.of(subnet) ?? 0);

interface Props {
  network: Network;
  subnets: Subnet[];
  held: { data: Held | undefined; isError: boolean };
}

export function AddressMeter({ network, subnets, held }: Props) {
  const { project } = useSession();
  if (subnets.length === 0) return <Absent />;
  if (!held.data)
    return held.isError ? <Absent>Could not be loaded</Absent> : <Skeleton height={14} aria-busy />;
  const use = fullness(subnets, held.data);
  if (held.data.isPartial && network.project_id !== project?.id)
    return <Absent>{use.used.toLocaleString()} on your ports</Absent>;
  return <Meter label="Addresses in use" share={shareOf(use)} text={describeUse(use)} />;
}
