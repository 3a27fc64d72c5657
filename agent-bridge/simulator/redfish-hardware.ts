/** The machine's processors, NICs and enclosure. */
import { HEALTHY, link, MANUFACTURER, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, type Endpoints, listed, withLight } from "./redfish-endpoint.ts";

const ADAPTERS_PATH = `${RedfishPath.chassis}/NetworkAdapters`;

export function hardwareEndpoints(bmc: Bmc): Endpoints {
  const nics = [...bmc.macs, ...(bmc.has("empty-mac") ? [""] : [])].map((mac, index) => {
    const id = `NIC${index + 1}`;
    const document = {
      ...resource(`${RedfishPath.nics}/${id}`, "EthernetInterface", "v1_4_0", "Simulated NIC"),
      MACAddress: mac.toUpperCase(),
      SpeedMbps: 10_000,
      LinkStatus: "LinkUp",
      Status: HEALTHY,
    };
    return [id, { GET: () => document }];
  });
  const processor = () => ({
    ...resource(`${RedfishPath.processors}/CPU1`, "Processor", "v1_3_0", "Processor"),
    ProcessorType: "CPU",
    ProcessorArchitecture: "x86",
    InstructionSet: "x86-64",
    Model: "Simulated CPU",
    MaxSpeedMHz: 2400,
    TotalCores: 4,
    TotalThreads: 8,
    Status: HEALTHY,
  });
  const adapter = () => ({
    ...resource(`${ADAPTERS_PATH}/1`, "NetworkAdapter", "v1_3_0", "Network adapter"),
    Manufacturer: MANUFACTURER,
    Model: "Simulated NIC",
    Controllers: [{ FirmwarePackageVersion: bmc.state.firmware.nic }],
  });
  const enclosure = {
    ...resource(RedfishPath.chassis, "Chassis", "v1_10_0", "Enclosure"),
    ChassisType: "RackMount",
    NetworkAdapters: link(ADAPTERS_PATH),
    Links: { ComputerSystems: [link(RedfishPath.system)], ManagedBy: [link(RedfishPath.manager)] },
  };
  return {
    ...listed(RedfishPath.processors, "Processor", { CPU1: { GET: processor } }),
    ...listed(RedfishPath.nics, "EthernetInterface", Object.fromEntries(nics)),
    ...listed(RedfishPath.chassisList, "Chassis", { 1: withLight(bmc, RedfishPath.chassis, enclosure) }),
    ...listed(ADAPTERS_PATH, "NetworkAdapter", { 1: { GET: adapter } }),
  };
}
