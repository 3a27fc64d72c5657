import { serve } from "../core-fixtures.ts";

export const SYSTEM = "/redfish/v1/Systems/1";
export const LOGIN = "/redfish/v1/Logins";

export const refusal = (status, Message = "No.") => ({
  status,
  json: { error: { "@Message.ExtendedInfo": { Message } } },
});

/** A lax BMC. `quirk` sees each request first, and may answer it. */
export async function mockRedfish(quirk = () => undefined) {
  const Boot = {
    BootSourceOverrideTarget: "None",
    BootSourceOverrideEnabled: "Disabled",
    BootSourceOverrideMode: "UEFI",
  };
  const machine = { PowerState: "Off", Manufacturer: "Acme", Boot };
  const sessions = new Set();
  let logins = 0;

  function answer({ method, path, headers, body }) {
    const json = body && JSON.parse(body);
    if (path === "/redfish/v1/") return { json: { Links: { Sessions: { "@odata.id": LOGIN } } } };
    if (path === LOGIN) {
      if (json.Password !== "s3cret") return refusal(401, `${json.Password} is wrong.`);
      sessions.add(`token${++logins}`);
      return { status: 201, headers: { "x-auth-token": `token${logins}`, location: `${LOGIN}/${logins}` } };
    }
    const token = headers["x-auth-token"];
    if (!sessions.has(token) && headers.authorization !== `Basic ${btoa("admin:s3cret")}`)
      return refusal(401);
    if (path === "/redfish/v1/Systems") return { json: { Members: [{ "@odata.id": SYSTEM }] } };
    if (method === "GET") return path === SYSTEM ? { json: machine } : refusal(404);
    if (method === "DELETE") sessions.delete(token);
    if (method === "PATCH") Object.assign(Boot, json.Boot);
    if (method === "POST") machine.PowerState = json.ResetType.endsWith("On") ? "On" : "Off";
    return { status: 204 };
  }

  const server = await serve(async (request) => (await quirk(request, machine)) ?? answer(request));
  const sent = (method) => server.requests.filter((request) => request.method === method);
  const account = { username: "admin", password: "s3cret", authType: "auto" };
  return {
    ...server,
    ...{ machine, sessions, sent },
    bmc: { protocol: "redfish", address: server.url, systemId: SYSTEM, ...account, verify: true },
    resets: () => sent("POST").flatMap(({ body }) => JSON.parse(body).ResetType ?? []),
  };
}
