import { expect, test } from "vitest";
import { stepsAfterTakeover } from "../../../../src/baremetal/conductors/takeover-plan.ts";

const node = { boot_interface: "ipxe", power_interface: "redfish", driver_info: {}, parent_node: null };
const BOOT = "cache-image netboot-set off boot-device on await-agent";
const AGAIN = "netboot-set off boot-device on await-agent";

function stepOf(word) {
  if (word === "on" || word === "off") return { name: "power", target: word };
  return word.startsWith("+") ? { name: "agent-step", step: word.slice(1) } : { name: word };
}

/** `|` stands before the current step, and `+` before one of the agent's own. */
function replan(text, command) {
  const words = text.split(" ");
  const work = {
    kind: "deploy",
    steps: words.filter((word) => word !== "|").map(stepOf),
    at: words.indexOf("|"),
  };
  const steps = stepsAfterTakeover({ node, children: [] }, work, command && { name: command, args: {} });
  return steps?.map((step) => step.target ?? (step.step ? `+${step.step}` : step.name)).join(" ");
}

test.for([
  [
    "before the boot, only the bridge is prepared again",
    "cache-image netboot-set | off boot-device on await-agent",
    "power.set",
    BOOT,
  ],
  [
    "a machine that may be booting is booted again",
    "cache-image netboot-set off boot-device | on await-agent sync",
    "power.set",
    `${BOOT} sync`,
  ],
  [
    "an image that was not flushed is written again",
    `${BOOT} write-image install-bootloader | sync off`,
    "agent.sync",
    `${BOOT} write-image install-bootloader sync off`,
  ],
  ["an image that was flushed is kept", `${BOOT} write-image sync | off on`, "power.set", "off on"],
  [
    "a finished step is kept, and an erase starts again",
    `${AGAIN} +flash | +erase_devices sync`,
    "agent.run-step",
    `${AGAIN} +erase_devices sync`,
  ],
  ["a hold goes on holding", `${AGAIN} | hold sync`, undefined, `hold ${AGAIN} sync`],
  ["an unknown step of the agent is not repeated", `${AGAIN} | +flash sync`, "agent.run-step", undefined],
  [
    "nor is one that followed an unflushed image",
    `${BOOT} write-image +flash | sync`,
    "agent.sync",
    undefined,
  ],
  ["nor is a firmware update", "| firmware-update", "firmware.update", undefined],
])("%s", ([_name, text, command, expected]) => {
  expect(replan(text, command)).toBe(expected);
});
