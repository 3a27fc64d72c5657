import type { BootMode } from "../../../src/bridges/protocol/commands.ts";
import type { Certificate } from "../certificate.ts";
import type { Hardware } from "../rack-state.ts";
import type { AgentMemory } from "./memory.ts";

/** The machine, as the agent that runs on it sees it. After a power-off, its functions throw. */
export interface AgentHost {
  mac: string;
  bootMode: BootMode;
  readonly memory: AgentMemory;
  certificate: Certificate;
  /** Aborted at power-off. */
  signal: AbortSignal;
  /** Takes as long as one step should. */
  pace(): Promise<void>;
  emit(type: string): Promise<void>;
  readonly hardware: Hardware;
  change(changes: Partial<Hardware>): void;
  /** As `reboot` does. It never returns. */
  restart(): Promise<void>;
  remember(changes: Partial<AgentMemory>): void;
}
