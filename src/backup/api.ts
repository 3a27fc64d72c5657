import * as v from "valibot";
import { parseInput, readBody, readJson } from "../http/body.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import { type Api, type Call, empty, json, type Route } from "../http/route.ts";
import { answerOf, inputOf, queryOf } from "../openapi/conversion.ts";
import { created, done, ok } from "../openapi/operation.ts";
import { defineRules } from "../policy/access.ts";
import { sealedPlaces } from "../secrets/routes.ts";
import { finishRestore } from "./committing.ts";
import {
  BACKUP_PATH,
  backupPage,
  begunBackup,
  begunRestore,
  RESTORE_PATH,
  restoreEnding,
  restorePart,
  restoreReport,
  restoreRequest,
} from "./format-schema.ts";
import { readPart } from "./reading.ts";
import { beginBackup } from "./snapshot.ts";
import { beginRestore, stagePart } from "./staging.ts";
import { allTransfers, type Transfer } from "./store.ts";
import { endTransfer } from "./tending.ts";

const [BACKUP, RESTORE] = ["rackwire:backup", "rackwire:restore"];
/** The largest blob in base64, or the largest row with every character escaped, after a megabyte of others. */
const MAX_PART_BYTES = 24 * 1024 * 1024;

const idQuery = v.strictObject({ id: v.string() });
const partQuery = v.strictObject({
  id: v.string(),
  cursor: v.optional(v.pipe(v.string(), v.maxLength(1100))),
});

const parameters = (call: Call) => Object.fromEntries(call.url.searchParams);

const ending = (kind: Transfer["kind"], path: string, policy: string, summary: string): Route => ({
  method: "DELETE",
  path,
  policy,
  describe: () => done(summary, { query: queryOf(idQuery) }),
  async handle(call: Call) {
    const { id } = parseInput(idQuery, parameters(call));
    const found = (await call.db.get(allTransfers())).find((each) => each.id === id && each.kind === kind);
    if (found) await endTransfer(call, found);
    return empty(204);
  },
});

export const backupApi: Api = {
  roots: [],
  routes: [
    {
      method: "POST",
      path: BACKUP_PATH,
      policy: BACKUP,
      describe: () => created("Begin a backup", answerOf(begunBackup)),
      handle: async (call) => json(await beginBackup(call, sealedPlaces), 201),
    },
    {
      method: "GET",
      path: `${BACKUP_PATH}/part`,
      policy: BACKUP,
      describe: () =>
        ok("Read a part of a backup", answerOf(backupPage), {
          description: "`id` is the manifest's, and `cursor` the last part's `next`.",
          query: queryOf(partQuery),
        }),
      async handle(call) {
        const { id, cursor } = parseInput(partQuery, parameters(call));
        return json(await readPart(call, id, cursor), 200, { "Cache-Control": "no-store" });
      },
    },
    ending("backup", BACKUP_PATH, BACKUP, "End a backup"),
    {
      method: "POST",
      path: RESTORE_PATH,
      policy: RESTORE,
      describe: () => created("Begin a restore", answerOf(begunRestore), { body: inputOf(restoreRequest) }),
      async handle(call) {
        const { manifest, allow_missing_keys } = await readBody(call.request, restoreRequest);
        return json(await beginRestore(call, manifest, allow_missing_keys), 201);
      },
    },
    {
      method: "PUT",
      path: `${RESTORE_PATH}/part`,
      policy: RESTORE,
      describe: () => done("Send a part of a restore", { body: inputOf(restorePart) }),
      async handle(call) {
        const body = await readJson(call.request, MAX_PART_BYTES);
        const { id, first, part } = parseInput(restorePart, body, "request body");
        await stagePart(call, id, first, part);
        return empty(204);
      },
    },
    {
      method: "POST",
      path: `${RESTORE_PATH}/finish`,
      policy: RESTORE,
      describe: () => ok("Finish a restore", answerOf(restoreReport), { body: inputOf(restoreEnding) }),
      handle: async (call) => json(await finishRestore(call, await readBody(call.request, restoreEnding))),
    },
    ending("restore", RESTORE_PATH, RESTORE, "Abandon a restore"),
  ],
  rules: defineRules([{ rule: "role:admin and system_scope:all", names: [BACKUP, RESTORE] }]),
  errorBody: ownErrorBody,
};
