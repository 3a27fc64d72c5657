/** Microversions. A version is its minor number: 1.62 is 62. */
import { ApiError } from "../../errors.ts";

export const MIN_VERSION = 1;
export const MAX_VERSION = 115;

const HEADER = "X-OpenStack-Ironic-API-Version";

export const notAcceptable = (since: number) =>
  new ApiError(406, `Request not acceptable. The minimal required API version should be 1.${since}`);

export function requireVersion(call: { version: number }, since: number | undefined): void {
  if (since !== undefined && call.version < since) throw notAcceptable(since);
}

/** The header that all OpenStack services share wins over Ironic's own. */
function requested(request: Request): string | undefined {
  const shared = request.headers.get("OpenStack-API-Version")?.split(",").reverse() ?? [];
  const ours = shared.map((each) => /^\s*baremetal\s+(.*)$/i.exec(each)?.[1]).find(Boolean);
  return (ours ?? request.headers.get(HEADER)?.split(",").at(-1))?.trim() || undefined;
}

export function negotiate(request: Request, responseHeaders: Map<string, string>): number {
  responseHeaders.set("X-OpenStack-Ironic-API-Minimum-Version", `1.${MIN_VERSION}`);
  responseHeaders.set("X-OpenStack-Ironic-API-Maximum-Version", `1.${MAX_VERSION}`);
  const asked = requested(request) ?? `1.${MIN_VERSION}`;
  const parts = /^(\d+)\.(\d+)$/.exec(asked.toLowerCase() === "latest" ? `1.${MAX_VERSION}` : asked);
  if (!parts) throw new ApiError(406, `Invalid value for ${HEADER} header`);
  const minor = Number(parts[2]);
  if (Number(parts[1]) !== 1 || minor < MIN_VERSION || minor > MAX_VERSION) {
    throw new ApiError(
      406,
      `Version ${asked} was requested but is not supported by this service. ` +
        `The supported version range is: [1.${MIN_VERSION}, 1.${MAX_VERSION}].`,
    );
  }
  responseHeaders.set(HEADER, `1.${minor}`);
  return minor;
}
