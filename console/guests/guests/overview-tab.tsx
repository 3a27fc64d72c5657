import { Group, SimpleGrid, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Unplug } from "lucide-react";
import { path } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { pageOf } from "../../networks/pages.ts";
import type { Port } from "../../networks/resources.ts";
import { Absent, Addresses, Label } from "../../parts/cells.tsx";
import { Copyable } from "../../parts/copyable.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { RelativeTime } from "../../parts/relative-time.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { JobLog } from "../jobs/job-log.tsx";
import { CancelButton, JobStatus } from "../jobs/job-parts.tsx";
import { titleOf } from "../jobs/wording.ts";
import { jobQuery, useJobsOf } from "../queries.ts";
import { formatSize, type Guest, type JobBrief } from "../resources.ts";
import { storageOf } from "./storage.ts";

function Nics({ guest }: { guest: Guest }) {
  const ports = useList<Port>(path`/v2.0/ports?device_id=${guest.uuid}`, "ports", { live: ["port.*"] }).data;
  const nics = guest["nic.macs"].map((mac, at) => ({
    mac,
    ip: guest["nic.ips"][at],
    network: guest["nic.networks.names"][at] || guest["nic.links"][at] || "Unnamed",
    port: ports?.find((port) => port.mac_address === mac),
  }));
  const columns: Column<(typeof nics)[number]>[] = [
    {
      header: "Network",
      cell: ({ network, port }) =>
        port ? <PageLink to={pageOf.network(port.network_id)}>{network}</PageLink> : network,
    },
    {
      header: "Address",
      cell: ({ ip, port }) => <Addresses of={port?.fixed_ips.map((each) => each.ip_address) ?? [ip]} />,
    },
    { header: "MAC address", cell: ({ mac }) => <Addresses of={[mac]} />, visibleFrom: "xs" },
    {
      header: "Port",
      cell: ({ port }) => (port ? <PageLink to={pageOf.port(port.id)}>Open</PageLink> : <Absent />),
    },
  ];
  return (
    <DataTable
      label="NICs"
      rows={nics}
      columns={columns}
      rowKey={({ mac }) => mac}
      empty={<EmptyState icon={Unplug} title="It is on no network" />}
    />
  );
}

function LatestJob({ job }: { job: JobBrief }) {
  const heading = (
    <Group gap="xs">
      <PageLink to={path`/jobs/${job.id}`}>{titleOf(job)}</PageLink>
      <JobStatus job={job} />
      <CancelButton job={job} size="compact-xs" />
    </Group>
  );
  return (
    <Panel title="Latest job" flush actions={heading}>
      <Loaded query={useQuery(jobQuery(job.id))}>{(whole) => <JobLog job={whole} />}</Loaded>
    </Panel>
  );
}

export function OverviewTab({ guest }: { guest: Guest }) {
  const jobs = useJobsOf(guest.name).data ?? [];
  const latest = jobs.find(({ status }) => status === "running") ?? jobs[0];
  const tags = (
    <Group gap={6}>
      {guest.tags.map((tag) => (
        <Label key={tag}>{tag}</Label>
      ))}
    </Group>
  );
  return (
    <SimpleGrid cols={{ base: 1, lg: 2 }} style={{ alignItems: "start" }}>
      <Panel title="Details">
        <Facts
          facts={{
            Host: <PageLink to={path`/hosts?q=${guest.pnode}`}>{guest.pnode}</PageLink>,
            ...(guest.snodes.length > 0 && { "Mirrored on": guest.snodes.join(", ") }),
            vCPUs: guest["be/vcpus"],
            Memory: formatSize(guest["be/maxmem"]),
            Disks: guest["disk.sizes"].map(formatSize).join(", "),
            Storage: storageOf(guest.disk_template).label,
            "Operating system": guest.os,
            Hypervisor: guest.hypervisor,
            Tags: guest.tags.length > 0 && tags,
            Created: <RelativeTime time={guest.ctime * 1000} />,
            UUID: <Copyable text={guest.uuid} label="UUID" />,
          }}
        />
      </Panel>
      <Stack>
        {latest && <LatestJob key={latest.id} job={latest} />}
        <Panel title="NICs" flush>
          <Nics guest={guest} />
        </Panel>
      </Stack>
    </SimpleGrid>
  );
}
