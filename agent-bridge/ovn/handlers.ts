/** The `ovn.*` commands. */
import { CommandFailure, type Handlers } from "../handler.ts";
import { forgetting, SOUTHBOUND } from "./chassis.ts";
import { type Connection, OvsdbError } from "./ovsdb/connection.ts";
import { storable } from "./ovsdb/datum.ts";
import type { Reconciler } from "./reconciler.ts";
import type { Status } from "./status.ts";

/** What fits the largest answer that the tunnel takes. */
const MAX_PLAN_BYTES = 800 * 1024;

type OvnHandlers = Handlers<"ovn.status" | "ovn.plan" | "ovn.forget-chassis">;

interface Attached {
  status(): Status;
  /** Undefined until both the record and the database are loaded. */
  reconciler(): Reconciler | undefined;
  southbound(): Connection | undefined;
  onChassisForgotten(): void;
}

export function ovnHandlers({ status, reconciler, southbound, onChassisForgotten }: Attached): OvnHandlers {
  function ready<Part>(part: Part | undefined): Part {
    if (part) return part;
    throw new CommandFailure("unreachable", status().problem ?? "The bridge is still loading. Try again.");
  }
  return {
    "ovn.status": async () => status(),

    async "ovn.plan"({ limit }) {
      const plan = ready(reconciler()).plan(limit);
      let bytes = 0;
      const fits = (difference: unknown) => {
        bytes += Buffer.byteLength(JSON.stringify(difference));
        return bytes < MAX_PLAN_BYTES;
      };
      return { ...plan, differences: plan.differences.filter(fits) };
    },

    async "ovn.forget-chassis"({ name }) {
      const { state } = status();
      if (state !== "writing")
        throw new CommandFailure("refused", `This bridge does not write to OVN now: it is ${state}.`);
      try {
        await ready(southbound()).transact(SOUTHBOUND, forgetting(storable(name)));
      } catch (error) {
        if (!(error instanceof OvsdbError)) throw error;
        throw new CommandFailure(
          "failed",
          `The southbound database did not delete the chassis (${error.message}).`,
        );
      }
      onChassisForgotten();
      return {};
    },
  };
}
