/** Sends the differential test's kind of request, with `$node` and the like, to Rackwire alone. */
import { settle } from "../conformance/baremetal/settling.ts";
import { versionHeader, vocabulary } from "../conformance/baremetal/vocabulary.ts";
import { Server, succeeded } from "../conformance/differential/server.ts";
import { Session } from "../conformance/differential/session.ts";
import { ADMIN_PASSWORD, basic } from "./rackwire.ts";

export function baremetalSession(rackwire, random) {
  const server = new Server(rackwire.url, (version) => ({
    ...basic("admin", ADMIN_PASSWORD),
    ...versionHeader(version),
  }));
  const transport = async (request) => {
    const answer = await server.send(request);
    if (request.method !== "GET" && succeeded(answer)) await settle(server, request, answer);
    return { ...answer, agreed: true };
  };
  return new Session(transport, vocabulary, random);
}
