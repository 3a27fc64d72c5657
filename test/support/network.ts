/**
 * A client of the network API, as one user.
 *
 * @example
 * const member = await networkUser(rackwire);
 * const network = await member.create("networks", { name: "blue" });
 * expect(await member.refusal("GET", "networks/x")).toEqual([404, "NetworkNotFound"]);
 */
import { ADMIN, ADMIN_PROJECT, createProject, createUser, signIn } from "./identity.ts";

const memberOf = (path) => path.split("/").at(-1).replaceAll("-", "_").replace(/ies$/, "y").replace(/s$/, "");

export function networkClient(rackwire, auth, project = undefined) {
  const request = (method, path, body = undefined, headers = {}) =>
    rackwire.request(method, `/v2.0/${path}`, body, { auth, headers });
  /** What is under the answer's first key. */
  async function ok(method, path, body = undefined) {
    const answer = await rackwire.ok(method, `/v2.0/${path}`, body, { auth });
    return answer?.[Object.keys(answer)[0]];
  }
  return {
    project,
    request,
    ok,
    get: (path) => ok("GET", path),
    create: (path, fields = {}) => ok("POST", path, { [memberOf(path)]: fields }),
    update: (path, id, fields) => ok("PUT", `${path}/${id}`, { [memberOf(path)]: fields }),
    remove: (path, id) => ok("DELETE", `${path}/${id}`),
    async refusal(method, path, body = undefined, headers = {}) {
      const answer = await request(method, path, body, headers);
      return [answer.status, answer.body?.NeutronError?.type];
    },
  };
}

export const networkAdmin = async (rackwire) =>
  networkClient(rackwire, await signIn(rackwire, ADMIN, ADMIN_PROJECT));

/** A user of a new project, whose id is `project`. */
export async function networkUser(rackwire, roles = ["member"]) {
  const project = await createProject(rackwire);
  const { auth } = await createUser(rackwire, { project, roles });
  return networkClient(rackwire, auth, project.id);
}
