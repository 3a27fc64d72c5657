/** The service root, and the BMC as a manager. */
import * as v from "valibot";
import {
  collection,
  HEALTHY,
  link,
  MANUFACTURER,
  RedfishPath,
  resource,
  SESSION_TIMEOUT_SECONDS,
} from "./redfish-documents.ts";
import { type Bmc, type Endpoints, listed, taking } from "./redfish-endpoint.ts";

const clock = v.strictObject({
  DateTime: v.pipe(v.string(), v.isoTimestamp()),
  DateTimeLocalOffset: v.optional(v.string()),
});

/** Readable without signing in. */
export function serviceRoot({ has }: Bmc, sessions: string) {
  return {
    ...resource(RedfishPath.root, "ServiceRoot", "v1_5_0", "Simulated Redfish service"),
    Id: "RootService",
    RedfishVersion: "1.6.0",
    Vendor: MANUFACTURER,
    Systems: link(RedfishPath.systems),
    Managers: link(RedfishPath.managers),
    SessionService: link(RedfishPath.sessionService),
    Links: { Sessions: link(sessions) },
    ...(!has("power-and-boot-only") && {
      Chassis: link(RedfishPath.chassisList),
      Registries: link(RedfishPath.registries),
      Tasks: link(RedfishPath.taskService),
      UpdateService: link(RedfishPath.updateService),
      EventService: link(RedfishPath.eventService),
    }),
  };
}

export function serviceEndpoints({ has, state }: Bmc, sessions: string): Endpoints {
  const full = !has("power-and-boot-only");
  return {
    [RedfishPath.sessionService]: {
      GET: () => ({
        ...resource(RedfishPath.sessionService, "SessionService", "v1_1_6", "Session Service"),
        ServiceEnabled: true,
        SessionTimeout: SESSION_TIMEOUT_SECONDS,
        Sessions: link(sessions),
      }),
    },
    [RedfishPath.systems]: {
      GET: () => collection(RedfishPath.systems, "ComputerSystem", [RedfishPath.system]),
    },
    ...listed(RedfishPath.managers, "Manager", {
      1: {
        GET: () => ({
          ...resource(RedfishPath.manager, "Manager", "v1_5_0", "Simulated BMC"),
          ManagerType: "BMC",
          Manufacturer: MANUFACTURER,
          Model: "Simulated BMC",
          Status: HEALTHY,
          DateTime: new Date(Date.now() + state.clockAheadMs).toISOString().replace(/\..*/, "+00:00"),
          Links: { ManagerForServers: [link(RedfishPath.system)] },
          ...(full && { FirmwareVersion: state.firmware.bmc }),
          ...(full && !has("media-under-system") && { VirtualMedia: link(RedfishPath.managerMedia) }),
        }),
        PATCH: taking(clock, ({ DateTime }) => {
          state.clockAheadMs = Date.parse(DateTime) - Date.now();
        }),
      },
    }),
  };
}
