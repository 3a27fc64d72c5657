/** Each bridge has one bearer token. It is shown once; only its digest is stored. */
import type { Context } from "../context.ts";
import { change } from "../db/change.ts";
import { ApiError, conflict, notFound } from "../errors.ts";
import { randomToken, sha256 } from "../secrets/bytes.ts";
import { dropFences } from "./fencing.ts";
import { bridgeEntry } from "./presence.ts";
import { type Bridge, bridgeByName, bridgeByTokenHash, bridges, recentMachineBridges } from "./store.ts";
import { bridgeObject } from "./tunnel.ts";

const TOKEN_PREFIX = "rwb_";

export interface Issued {
  bridge: Bridge;
  token: string;
}

export async function requireBridge(context: Context, name: string): Promise<Bridge> {
  const bridge = await context.db.get(bridgeByName(name));
  if (!bridge) throw notFound(`Bridge ${name} could not be found.`);
  return bridge;
}

/** The bridge whose token the request carries, if it carries a good one. */
export async function callingBridge(context: Context, request: Request): Promise<Bridge | undefined> {
  const token = /^Bearer (\S+)$/i.exec(request.headers.get("Authorization") ?? "")?.[1];
  return token?.startsWith(TOKEN_PREFIX) ? context.db.get(bridgeByTokenHash(await sha256(token))) : undefined;
}

export async function authenticateBridge(context: Context, request: Request): Promise<Bridge> {
  const bridge = await callingBridge(context, request);
  if (bridge) return bridge;
  throw new ApiError(
    401,
    "The bridge's token is unknown or revoked. `rackwire bridge rotate NAME` makes a new one.",
    {
      "WWW-Authenticate": 'Bearer realm="Rackwire bridges"',
    },
  );
}

export async function createBridge(context: Context, name: string, conductorGroup: string): Promise<Issued> {
  const token = TOKEN_PREFIX + randomToken();
  const bridge = bridges.build({
    uuid: crypto.randomUUID(),
    name,
    conductor_group: conductorGroup,
    token_hash: await sha256(token),
  });
  return change(context, async () => ({
    writes: [bridges.insert(bridge)],
    entries: [bridgeEntry("create", bridge)],
    result: { bridge, token },
    onDuplicate: () => conflict(`A bridge with name ${name} already exists.`),
  }));
}

/** The old token stops working at once. Work under way waits for the bridge to come back with the new one. */
export async function rotateToken(context: Context, name: string): Promise<Issued> {
  const token = TOKEN_PREFIX + randomToken();
  const token_hash = await sha256(token);
  const { uuid } = await change(context, async () => {
    const { row, writes } = bridges.update(await requireBridge(context, name), { token_hash });
    return { writes, entries: [bridgeEntry("rotate", row)], result: row };
  });
  await bridgeObject(context.env, uuid).review(uuid);
  return { bridge: await requireBridge(context, name), token };
}

export async function revokeBridge(context: Context, name: string): Promise<Bridge> {
  const revoked = await change(context, async () => {
    const bridge = await requireBridge(context, name);
    return {
      writes: [...bridges.remove(bridge), dropFences(bridge.uuid)],
      entries: [bridgeEntry("revoke", bridge)],
      result: bridge,
    };
  });
  recentMachineBridges.forget();
  await bridgeObject(context.env, revoked.uuid).review(revoked.uuid);
  return revoked;
}
