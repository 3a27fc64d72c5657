/** Key rotation: what each key still seals, and moving all of that to the first key. */
import { sealedPlaces as machinePlaces } from "../baremetal/interface.ts";
import { clusterPlaces } from "../cluster/interface.ts";
import { type Call, json, type Route } from "../http/route.ts";
import { webhookPlaces } from "../webhooks/interface.ts";
import { keyIds } from "./sealing.ts";

const PATH = "/rackwire/v1/keys";

export const sealedPlaces = [...machinePlaces, ...clusterPlaces, ...webhookPlaces];

async function status(call: Call) {
  const ids = await keyIds(call.env);
  const counts = (await Promise.all(sealedPlaces.map((place) => place.count(call)))).flat();
  const under = (wanted: (id: string) => boolean) =>
    counts.reduce((sum, [id, count]) => sum + (wanted(id) ? count : 0), 0);
  return {
    keys: ids.map((id) => ({ id, secrets: under((other) => other === id) })),
    /** Under older keys: these would be lost if only the first key were kept. */
    remaining: under((id) => ids.indexOf(id) > 0),
    /** Under keys that are not set any more. */
    unreadable: under((id) => !ids.includes(id)),
  };
}

/** One batch, from the first place that needs any. */
async function reseal(call: Call): Promise<number> {
  const older = (await keyIds(call.env)).slice(1);
  for (const place of older.length > 0 ? sealedPlaces : []) {
    const moved = await place.reseal(call, older);
    if (moved > 0) return moved;
  }
  return 0;
}

export const keyRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:keys:get",
    handle: async (call) => json(await status(call)),
  },
  {
    method: "POST",
    path: `${PATH}/reseal`,
    policy: "rackwire:keys:reseal",
    handle: async (call) => json({ resealed: await reseal(call), ...(await status(call)) }),
  },
];
