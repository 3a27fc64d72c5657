/** The BMC's paths, and those of its documents that never change. */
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
} as const;

export const MANUFACTURER = "Rackwire simulator";
export const SESSION_TIMEOUT_SECONDS = 300;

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

/** Readable without signing in. */
export const PUBLIC_DOCUMENTS: Record<string, object> = {
  "/redfish": { v1: `${ROOT}/` },
  [ROOT]: {
    ...resource(ROOT, "ServiceRoot", "v1_5_0", "Simulated Redfish service"),
    Id: "RootService",
    RedfishVersion: "1.6.0",
    Vendor: MANUFACTURER,
    Systems: link(RedfishPath.systems),
    Managers: link(RedfishPath.managers),
    SessionService: link(RedfishPath.sessionService),
    Links: { Sessions: link(RedfishPath.sessions) },
  },
};

export const PRIVATE_DOCUMENTS: Record<string, object> = {
  [RedfishPath.sessionService]: {
    ...resource(RedfishPath.sessionService, "SessionService", "v1_1_6", "Session Service"),
    ServiceEnabled: true,
    SessionTimeout: SESSION_TIMEOUT_SECONDS,
    Sessions: link(RedfishPath.sessions),
  },
  [RedfishPath.systems]: collection(RedfishPath.systems, "ComputerSystem", [RedfishPath.system]),
  [RedfishPath.managers]: collection(RedfishPath.managers, "Manager", [RedfishPath.manager]),
  [RedfishPath.manager]: {
    ...resource(RedfishPath.manager, "Manager", "v1_5_0", "Simulated BMC"),
    ManagerType: "BMC",
    Manufacturer: MANUFACTURER,
    Model: "Simulated BMC",
    Status: { State: "Enabled", Health: "OK" },
    Links: { ManagerForServers: [link(RedfishPath.system)] },
  },
};
