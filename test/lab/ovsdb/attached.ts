/** The bridge's OVN part in this process, between a scripted record and real databases. */
import { statSync } from "node:fs";
import * as v from "valibot";
import { expect, onTestFinished } from "vitest";
import { OvnAttachment } from "../../../agent-bridge/ovn/attachment.ts";
import { ovnConfig } from "../../../agent-bridge/ovn/config.ts";
import { eventually, recordedLog } from "../../agent-bridge/core-fixtures.ts";
import { ScriptedRecord } from "../../agent-bridge/ovn/scripted-record.ts";
import { startCentral } from "../ovn/central.ts";

export const soon = (read) => expect.poll(read, eventually);

export function attach(record, settings) {
  const log = recordedLog();
  const bridge = new OvnAttachment({ config: v.parse(ovnConfig, settings), uplink: record, log });
  record.followers?.push(bridge);
  bridge.refresh();
  onTestFinished(async () => {
    await bridge.stop();
    expect(log.text()).not.toContain("Unexpected error");
  });
  const inStep = (pendingRows = 0) =>
    soon(() => bridge.status()).toMatchObject({ state: "writing", pendingRows, sequence: record.log.length });
  return Object.assign(bridge, { log, inStep });
}

export async function startSite() {
  const central = await startCentral({ withNorthd: false });
  onTestFinished(() => central.stop());
  const { northbound, southbound } = central;
  const record = new ScriptedRecord();
  const remotes = { northbound: northbound.remote, southbound: southbound.remote };
  const rows = async (table) => (await northbound.dump(table))[table];
  return {
    central,
    record,
    remotes,
    rows,
    attach: (settings = {}) => attach(record, { ...remotes, ...settings }),
    nbctl: (line) => northbound.ctl(...line.split(" ")),
    names: async (table) => (await rows(table)).map((row) => row.name).sort(),
    named: async (table, name) => (await rows(table)).find((row) => row.name === name),
    /** The file is a log of transactions, so any write makes it longer. */
    written: () => statSync(northbound.file).size,
  };
}
