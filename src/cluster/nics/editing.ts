import type { Editor, Report } from "../instances/edits.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { nicParameters } from "../parameters/filled.ts";
import { type NicRequest, type NicSetting, type PlannedNic, planNic } from "./planning.ts";

export function nicEditor(
  context: PlanContext,
  setting: Omit<NicSetting, "siblings">,
): Editor<PlannedNic, NicRequest> {
  // As upstream, an edited NIC keeps today's defaults as its own.
  const plan = async (siblings: PlannedNic[], request: NicRequest, former?: PlannedNic) => {
    const nic = await planNic(context, request, { ...setting, siblings }, former);
    return { ...nic, nicparams: nicParameters(context.cluster, nic) };
  };
  return {
    async add(others, index, request) {
      const nic = await plan(others, request);
      const { mode, link } = nic.nicparams;
      const told = `add:mac=${nic.mac},ip=${nic.ip ?? "None"},mode=${mode},link=${link},network=${request.network ?? "None"}`;
      return [nic, [[`nic.${index}`, told]]];
    },
    async modify(others, index, request, former) {
      const nic = await plan(others, request, former);
      const given = (["mac", "ip", "name"] as const).filter(
        (key) => request[key] !== undefined || nic[key] !== former[key],
      );
      const changes = [
        ...given.map((key) => [key, nic[key]]),
        ...(nic.network === former.network ? [] : [["network", nic.network && request.network]]),
        ...Object.entries(nic.nicparams).sort(),
      ];
      return [nic, changes.map(([key, value]): Report[number] => [`nic.${key}/${index}`, value])];
    },
  };
}
