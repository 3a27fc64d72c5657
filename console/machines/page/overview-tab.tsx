import { SimpleGrid, Stack } from "@mantine/core";
import { path } from "../../api/client.ts";
import { Copyable } from "../../parts/copyable.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { useProjects } from "../../parts/projects.ts";
import { RelativeTime } from "../../parts/relative-time.tsx";
import { imageOf } from "../forms/deployment.ts";
import { valuesOf } from "../forms/enrolment.ts";
import { type MachineDetail, sentence } from "../machine.ts";
import { sizeOf } from "./sizes.ts";

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const factsOf = (document: Record<string, unknown>, labelOf = (key: string) => key) =>
  Object.fromEntries(Object.entries(document).map(([key, value]) => [labelOf(key), asText(value)]));

export function OverviewTab({ machine }: { machine: MachineDetail }) {
  const { projectName } = useProjects();
  const { cpus, cpu_arch, memory_mb, local_gb, ...properties } = machine.properties;
  const { image, checksum } = imageOf(machine);
  const bmc = valuesOf(machine);
  const { owner, lessee, parent_node, instance_uuid } = machine;
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start" }}>
      <Stack>
        <Panel title="Machine">
          <Facts
            facts={{
              UUID: <Copyable text={machine.uuid} label="UUID" />,
              "Resource class": machine.resource_class,
              Owner: owner && projectName(owner),
              ...(lessee && { Lessee: projectName(lessee) }),
              Traits: machine.traits.join(", "),
              ...(parent_node && {
                Parent: <PageLink to={path`/machines/${parent_node}`}>{parent_node}</PageLink>,
              }),
              Enrolled: <RelativeTime time={machine.created_at} />,
              "State changed": <RelativeTime time={machine.provision_updated_at} />,
            }}
          />
        </Panel>
        <Panel title="Properties">
          <Facts
            facts={{
              Processors: [cpus && `${asText(cpus)} threads`, asText(cpu_arch)].filter(Boolean).join(", "),
              Memory: sizeOf(memory_mb, "MiB"),
              "Root disk": sizeOf(local_gb, "GiB"),
              "Boot mode": machine.boot_mode?.toUpperCase(),
              ...factsOf(properties, sentence),
            }}
          />
        </Panel>
        {Object.keys(machine.extra).length > 0 && (
          <Panel title="Extra">
            <Facts facts={factsOf(machine.extra)} />
          </Panel>
        )}
      </Stack>
      <Stack>
        <Panel title="Management">
          <Facts
            facts={{
              Driver: machine.driver,
              "BMC address": bmc.address && <Copyable text={bmc.address} label="BMC address" />,
              "BMC user": bmc.username,
              ...(bmc.credential && { Credential: bmc.credential }),
              Health: machine.health,
              Bridge: machine.conductor,
              "Conductor group": machine.conductor_group || "The default",
              "Boots by": machine.boot_interface,
              "Deploys by": machine.deploy_interface,
            }}
          />
        </Panel>
        {(image || instance_uuid) && (
          <Panel title="Instance">
            <Facts
              facts={{
                ...(machine.instance_name && { Name: machine.instance_name }),
                ...(instance_uuid && { UUID: <Copyable text={instance_uuid} label="instance UUID" /> }),
                Image: image && <Copyable text={image} label="image URL" />,
                Checksum: checksum && <Copyable text={checksum} label="checksum" />,
                "Config drive": machine.instance_info.configdrive ? "Yes" : "No",
              }}
            />
          </Panel>
        )}
      </Stack>
    </SimpleGrid>
  );
}
