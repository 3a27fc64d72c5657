import "./topology.css";
import { Group, SegmentedControl, Switch } from "@mantine/core";
import { Workflow } from "lucide-react";
import { useMemo } from "react";
import { ROUTER_INTERFACE_OWNERS } from "../../../src/network/ports/owners.ts";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { together } from "../../parts/together.ts";
import { useUrlState } from "../../parts/url-state.ts";
import { CreateNetworkForm } from "../networks/create-form.tsx";
import { useNetworks, usePorts, useRights, useRouters, useSubnets } from "../queries.ts";
import { graphOf, narrowed } from "./graph.ts";
import { Outline } from "./outline.tsx";
import { Picture } from "./picture.tsx";

const VIEWS = [
  { value: "picture", label: "Picture" },
  { value: "outline", label: "Outline" },
];

export function TopologyPage() {
  const [view, setView] = useUrlState("view", "picture");
  const [shownPorts, setShownPorts] = useUrlState("ports", "on");
  const search = useSearch("Search names and addresses");
  const { mayCreate } = useRights();
  const query = together({
    networks: useNetworks(),
    subnets: useSubnets(),
    routers: useRouters(),
    ports: usePorts(shownPorts === "off" ? { device_owner: ROUTER_INTERFACE_OWNERS } : {}),
  });
  const { networks, subnets, routers, ports } = query.data ?? {};
  const whole = useMemo(
    () =>
      graphOf({
        networks: networks ?? [],
        subnets: subnets ?? [],
        routers: routers ?? [],
        ports: ports ?? [],
      }),
    [networks, subnets, routers, ports],
  );
  const graph = useMemo(() => narrowed(whole, search.text), [whole, search.text]);

  const create = (
    <DialogButton title="Create a network" form={<CreateNetworkForm />} wide>
      Create network
    </DialogButton>
  );
  const empty = (
    <EmptyState icon={Workflow} title="Nothing to draw yet" action={mayCreate && create}>
      Networks, routers and ports appear here as they are made.
    </EmptyState>
  );
  const controls = (
    <>
      {search.field}
      <Group>
        <Switch
          label="Ports"
          checked={shownPorts !== "off"}
          onChange={({ target }) => setShownPorts(target.checked ? "on" : "off")}
        />
        <SegmentedControl
          aria-label="View"
          size="xs"
          data={VIEWS}
          value={view === "outline" ? view : "picture"}
          onChange={setView}
        />
      </Group>
    </>
  );
  const View = view === "outline" ? Outline : Picture;
  return (
    <>
      <PageHeader
        title="Topology"
        description="From the external networks, through the routers, to each network and its ports."
      />
      <Panel actions={controls}>
        <Loaded query={query}>
          {() => (graph.roots.length > 0 ? <View graph={graph} /> : search.nothing || empty)}
        </Loaded>
      </Panel>
    </>
  );
}
