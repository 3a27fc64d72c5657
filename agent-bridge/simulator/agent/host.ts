import type { Certificate } from "../certificate.ts";
import type { Disk } from "../rack-state.ts";

/** The machine, as the agent that runs on it sees it. After a power-off, its functions throw. */
export interface AgentHost {
  mac: string;
  kernelArguments: string[];
  certificate: Certificate;
  /** Aborted at power-off. */
  signal: AbortSignal;
  /** Takes as long as one step should. */
  pace(): Promise<void>;
  emit(type: string): Promise<void>;
  setDisk(disk: Disk): void;
}
