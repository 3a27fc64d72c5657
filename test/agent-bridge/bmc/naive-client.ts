/** A client that trusts the standard: what a quirk has to trip up. Each function says whether it worked. */
import * as http from "node:http";
import { basic, call } from "../simulator/call.ts";
import { ISO } from "./simulated.ts";

export const SYSTEM = "/redfish/v1/Systems/1";
export const SESSIONS = "/redfish/v1/SessionService/Sessions";
export const MEDIA = "/redfish/v1/Managers/1/VirtualMedia";
export const UPDATE = "/redfish/v1/UpdateService/Actions/UpdateService.SimpleUpdate";

export function naiveClient({ url }) {
  const ask = (path, { headers = {}, ...options } = {}) =>
    call(url + path, { ...options, headers: { ...basic("admin", "s3cret"), ...headers } }).then(
      (answer) => ({ ...answer, ok: answer.status < 300 }),
      () => ({ ok: false, headers: {}, body: {} }),
    );
  const get = async (path) => (await ask(path)).body;
  const post = async (path, body = undefined) => (await ask(path, { method: "POST", body })).ok;
  async function patch(path, body, rewrite = (etag) => etag) {
    const etag = rewrite((await ask(path)).headers.etag);
    return (await ask(path, { method: "PATCH", body, headers: etag ? { "If-Match": etag } : {} })).ok;
  }
  const firstSlot = async () => get((await get(MEDIA)).Members[0]["@odata.id"]);
  const onSlot = async (action, body) => {
    const target = (await firstSlot()).Actions?.[`#VirtualMedia.${action}`].target;
    return target !== undefined && post(target, body);
  };
  return {
    ...{ ask, get, post, patch, firstSlot },
    logIn: () => call(url + SESSIONS, { body: { UserName: "admin", Password: "s3cret" } }),
    withToken: async (token) =>
      (await call(url + SYSTEM, { headers: { "X-Auth-Token": token } })).status === 200,
    async twiceOnOneConnection() {
      const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
      const worked = (await ask(SYSTEM, { agent })).ok && (await ask(SYSTEM, { agent })).ok;
      agent.destroy();
      return worked;
    },
    reset: (ResetType) => post(`${SYSTEM}/Actions/ComputerSystem.Reset`, { ResetType }),
    boot: (target, enabled = "Continuous", rewrite = undefined) =>
      patch(
        SYSTEM,
        { Boot: { BootSourceOverrideTarget: target, BootSourceOverrideEnabled: enabled || undefined } },
        rewrite,
      ),
    insert: (more = {}) => onSlot("InsertMedia", { Image: ISO, ...more }),
    eject: () => onSlot("EjectMedia", undefined),
  };
}
