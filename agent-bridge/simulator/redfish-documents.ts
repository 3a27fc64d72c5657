/** The BMC's paths, and the parts that its documents share. */
const ROOT = "/redfish/v1";

export const RedfishPath = {
  root: ROOT,
  sessionService: `${ROOT}/SessionService`,
  sessions: `${ROOT}/SessionService/Sessions`,
  systems: `${ROOT}/Systems`,
  system: `${ROOT}/Systems/1`,
  reset: `${ROOT}/Systems/1/Actions/ComputerSystem.Reset`,
  managers: `${ROOT}/Managers`,
  manager: `${ROOT}/Managers/1`,
  chassisList: `${ROOT}/Chassis`,
  chassis: `${ROOT}/Chassis/1`,
  bios: `${ROOT}/Systems/1/Bios`,
  secureBoot: `${ROOT}/Systems/1/SecureBoot`,
  storage: `${ROOT}/Systems/1/Storage`,
  processors: `${ROOT}/Systems/1/Processors`,
  nics: `${ROOT}/Systems/1/EthernetInterfaces`,
  systemMedia: `${ROOT}/Systems/1/VirtualMedia`,
  managerMedia: `${ROOT}/Managers/1/VirtualMedia`,
  registries: `${ROOT}/Registries`,
  taskService: `${ROOT}/TaskService`,
  updateService: `${ROOT}/UpdateService`,
  eventService: `${ROOT}/EventService`,
} as const;

export const MANUFACTURER = "Rackwire simulator";
export const SESSION_TIMEOUT_SECONDS = 300;

export const HEALTHY = { State: "Enabled", Health: "OK" };

export const link = (path: string) => ({ "@odata.id": path });

export function resource(path: string, type: string, version: string, Name: string) {
  return { ...link(path), "@odata.type": `#${type}.${version}.${type}`, Id: path.split("/").at(-1), Name };
}

export function collection(path: string, type: string, members: string[]) {
  return {
    ...link(path),
    "@odata.type": `#${type}Collection.${type}Collection`,
    Name: `${type} Collection`,
    "Members@odata.count": members.length,
    Members: members.map(link),
  };
}
