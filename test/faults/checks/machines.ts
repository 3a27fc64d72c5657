/** The simulated machines are as their nodes say. */

export function* machineProblems({ provision_state, power_state, instance_uuid }, { name, power, disk }) {
  if (power_state !== `power ${power}`) yield `${name} is ${power}, and its node says ${power_state}.`;
  if (provision_state === "available" && disk.state !== "erased")
    yield `${name} is available, with a ${disk.state} disk.`;
  if (provision_state === "active" && !disk.configDrive?.includes(instance_uuid))
    yield `${name} is active, and its disk does not hold the instance ${instance_uuid}.`;
}

export const seeMachines = ({ rack }) =>
  rack.machines.map(({ name, power, disk, events }) => ({
    ...{ name, power, disk: { ...disk, configDrive: disk.configDrive?.toString("latin1") } },
    writes: events.filter((type) => type === "command:write_image").length,
  }));

export const machines = (evidence) =>
  evidence.machines.flatMap((machine) => [
    ...machineProblems(
      evidence.record.nodes.find(({ name }) => name === machine.name),
      machine,
    ),
  ]);
