import * as v from "valibot";
import { OvnAttachment } from "../../../agent-bridge/ovn/attachment.ts";
import { ovnConfig } from "../../../agent-bridge/ovn/config.ts";
import { OvnPath } from "../../../src/bridges/protocol/ovn.ts";
import { ovnTables } from "../../../src/bridges/protocol/ovn-tables.ts";
import { recordedLog } from "../../agent-bridge/core-fixtures.ts";
import { startCentral } from "../ovn/central.ts";
import { until } from "../ovn/processes.ts";
import { contents } from "./damage.ts";

/** The rows that a first sync of the record behind this uplink puts in an empty database. */
export async function fromScratch(uplink) {
  const { northbound, southbound, stop } = await startCentral({ withNorthd: false });
  const exchange = (path, ...rest) =>
    path === OvnPath.wanted ? uplink.exchange(path, ...rest) : { refusal: null };
  const config = v.parse(ovnConfig, { northbound: northbound.remote, southbound: southbound.remote });
  const log = recordedLog();
  const bridge = new OvnAttachment({ config, uplink: { exchange }, log });
  try {
    bridge.refresh();
    await until("a first sync has ended", () => {
      const { state, pendingRows, problem } = bridge.status();
      return state === "writing" && pendingRows === 0 && problem === null;
    });
    if (log.text().includes("Unexpected error")) throw new Error(log.text());
    return contents(await northbound.dump(...Object.keys(ovnTables)));
  } finally {
    await bridge.stop();
    await stop();
  }
}
