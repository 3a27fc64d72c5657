/** One exchange with a BMC, as the log and the metrics hear of it. */
import type { Log } from "../log.ts";
import { currentTrace } from "../trace.ts";

export interface BmcRequest {
  protocol: "redfish" | "ipmi";
  bmc: string;
  /** The method and the path, or ipmitool's command. Never a query, a body or a raw command's data. */
  operation: string;
  outcome: "success" | "error" | "unreachable" | "cancelled";
  /** Redfish's HTTP status. */
  status?: number | undefined;
  /** By `performance.now()`. */
  startedAt: number;
}

export type OnBmcRequest = (request: BmcRequest) => void;

const MAX_OPERATION_LENGTH = 512;

/** Only a command's requests get a line: power sync makes thousands each minute. */
export function logBmcRequest(log: Log, { startedAt, operation, ...request }: BmcRequest): void {
  if (!currentTrace()) return;
  const duration_ms = Math.round(performance.now() - startedAt);
  log.info("BMC request", { operation: operation.slice(0, MAX_OPERATION_LENGTH), ...request, duration_ms });
}
