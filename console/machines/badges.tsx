import { Power, PowerOff } from "lucide-react";
import { StatusBadge, type Tone } from "../parts/status-badge.tsx";
import { hasFailed, isWorking, type Machine, sentence } from "./machine.ts";

function toneOf(machine: Machine): Tone {
  if (hasFailed(machine)) return "bad";
  if (/(hold|rescue)$/.test(machine.provision_state)) return "warning";
  if (isWorking(machine)) return "busy";
  return machine.provision_state === "active" ? "good" : "neutral";
}

/** States keep the API's names, which are what its errors, its docs and its other clients use. */
export const StateBadge = ({ machine }: { machine: Machine }) => (
  <StatusBadge tone={toneOf(machine)}>{sentence(machine.provision_state)}</StatusBadge>
);

export function PowerState({ machine: { power_state, target_power_state } }: { machine: Machine }) {
  const isOn = power_state === "power on";
  const Icon = power_state === "power off" ? PowerOff : Power;
  const word = (state: string | null) => state?.replace("power ", "") ?? "unknown";
  return (
    <span className="machine-power" data-tone={target_power_state ? "busy" : isOn ? "good" : "neutral"}>
      <Icon size={14} aria-hidden />
      {target_power_state ? `Going ${word(target_power_state)}` : sentence(word(power_state))}
    </span>
  );
}
