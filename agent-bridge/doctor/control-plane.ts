/** The way to the control plane, one layer at a time. */
import { WebSocket } from "ws";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { resolveHost } from "../allow-list.ts";
import { readTextFile } from "../config-file.ts";
import { errorCode, messageOf } from "../error-text.ts";
import { httpRequest } from "../http-client.ts";
import { CA_SETTING, type ControlPlane } from "../uplink.ts";
import { type Finding, findings } from "./finding.ts";

const TIMEOUT_MS = 10_000;
const SKEW_SECONDS = { warn: 5, fail: 300 };

async function get({ url, ca_file }: ControlPlane, path: string, headers: Record<string, string> = {}) {
  const sentAt = Date.now();
  const response = await httpRequest({
    url: new URL(path, url),
    headers,
    permit: ({ hostname }) => resolveHost(hostname),
    verify: ca_file ? { ca: readTextFile(ca_file) } : true,
    caSetting: CA_SETTING,
    totalTimeoutMs: TIMEOUT_MS,
    maxRedirects: 0,
  });
  response.discard();
  return { status: response.status, headers: response.headers, sentAt, answeredAt: Date.now() };
}

type Answer = Awaited<ReturnType<typeof get>>;

function unreached(check: string, error: unknown): Finding {
  const [problem, advice = "url in the config, DNS and the route"] = messageOf(error).split(". Check ");
  const isAboutDates = /CERT_(HAS_EXPIRED|NOT_YET_VALID)/.test(errorCode(error));
  const mend = isAboutDates ? "this host's clock, and the certificate's dates" : advice;
  return findings(check).fail(`${problem}.`.replace(/\.+$/, "."), `Check ${mend}.`.replace(/\.+$/, "."));
}

function checkHealth(url: string, { status, headers }: Answer): Finding {
  const { ok, fail } = findings("reach");
  if (status === 200 && headers["x-openstack-request-id"])
    return ok(
      `${url} is healthy, ${url.startsWith("https:") ? "and its certificate is trusted" : "over plain HTTP"}.`,
    );
  return fail(
    `${url}/healthcheck answers HTTP ${status}${headers["x-openstack-request-id"] ? "" : ", and not as Rackwire does"}.`,
    status >= 500
      ? "See the control plane's log, and its proxy's."
      : "Set url to Rackwire itself, with no redirect or sign-in page in between.",
  );
}

function checkClock({ headers, sentAt, answeredAt }: Answer): Finding {
  const { ok, warn, fail, skip } = findings("clock");
  const theirs = Date.parse(headers.date ?? "");
  if (Number.isNaN(theirs)) return skip("The control plane did not say what time it is.");
  // Its date is cut to the second, and was read at some moment of the exchange.
  const [ahead, behind] = [sentAt - theirs - 1000, theirs - answeredAt];
  const seconds = Math.round(Math.max(ahead, behind) / 1000);
  if (seconds <= SKEW_SECONDS.warn) return ok(`Within ${SKEW_SECONDS.warn} s of the control plane's.`);
  return (seconds > SKEW_SECONDS.fail ? fail : warn)(
    `This host's clock is ${seconds} s ${ahead > behind ? "ahead of" : "behind"} the control plane's.`,
    "Turn on time synchronisation (`timedatectl set-ntp true`), here and on the control plane's host.",
  );
}

/** The tunnel's route checks the token first, and only then asks for a WebSocket. */
function checkToken({ status }: Answer): Finding {
  const { ok, fail } = findings("token");
  if (status === 426) return ok("The control plane accepts it.");
  return status === 401
    ? fail(
        "The control plane does not accept the token: it is wrong or revoked.",
        "Get one from `rackwire bridge create NAME`, and check that no proxy removes the Authorization header.",
      )
    : fail(`The tunnel's path answers HTTP ${status}.`, "Have any proxy pass all of /rackwire/v1/uplink.");
}

/** A connection replaces the running bridge's only when it says hello, and this one says nothing. */
function checkTunnel({ url, token, ca_file }: ControlPlane): Promise<Finding> {
  const { ok, fail } = findings("tunnel");
  const socket = new WebSocket(new URL(UplinkPath.tunnel, url.replace(/^http/, "ws")), {
    headers: { authorization: `Bearer ${token}`, "user-agent": "rackwire-bridge" },
    ca: ca_file && readTextFile(ca_file),
    handshakeTimeout: TIMEOUT_MS,
  });
  const mend =
    "Have any proxy or firewall pass WebSockets: HTTP/1.1, with the Upgrade and Connection headers.";
  return new Promise<Finding>((resolve) => {
    socket.on("open", () => resolve(ok("A WebSocket opens.")));
    socket.on("unexpected-response", (_request, { statusCode }) =>
      resolve(fail(`The request for a WebSocket got HTTP ${statusCode}.`, mend)),
    );
    socket.on("error", (error) =>
      resolve(fail(`The request for a WebSocket failed (${error.message}).`, mend)),
    );
  }).finally(() => {
    socket.close(1000);
    setTimeout(() => socket.terminate(), 1000).unref();
  });
}

export async function* checkControlPlane(plane: ControlPlane): AsyncGenerator<Finding> {
  const skipped = (cause: string, ...checks: string[]) =>
    checks.map((check) => findings(check).skip(`Mend ${cause} first.`));
  let clock = findings("clock").skip("Mend reach first.");
  const reach = await get(plane, "/healthcheck").then(
    (answer) => {
      clock = checkClock(answer);
      return checkHealth(plane.url, answer);
    },
    (error) => unreached("reach", error),
  );
  yield* [reach, clock];
  // The token is not shown to what may be some other server.
  if (reach.status !== "ok") return yield* skipped("reach", "token", "tunnel");
  const token = await get(plane, UplinkPath.tunnel, { authorization: `Bearer ${plane.token}` }).then(
    checkToken,
    (error) => unreached("token", error),
  );
  yield token;
  yield* token.status === "ok" ? [checkTunnel(plane)] : skipped("token", "tunnel");
}
