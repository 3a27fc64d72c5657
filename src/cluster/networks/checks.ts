/** What a network's addresses must be like. */
import * as v from "valibot";
import { cidrOf, formatCidr, parseCidr, parseIp } from "../../network/interface.ts";
import { wrongInput } from "../conventions/errors.ts";
import { holdsAddress } from "./addresses.ts";
import type { Network } from "./store.ts";

export const address = (version: 4 | 6) =>
  v.pipe(
    v.string(),
    v.check((text) => parseIp(text)?.version === version),
  );

/** Its host bits must be zero. */
export const subnet = (version: 4 | 6) =>
  v.pipe(
    v.string(),
    v.check((text) => {
      const cidr = parseCidr(text);
      return cidr?.version === version && cidr.first === parseIp(text.split("/")[0])?.value;
    }),
  );

export function macPrefix(text: string): string {
  if (!/^[0-9a-f]{2}(:[0-9a-f]{2}){2}$/i.test(text)) throw wrongInput(`Invalid MAC address prefix '${text}'`);
  return text.toLowerCase();
}

export function sizeProblem({ network }: Network): string | undefined {
  const { prefixLength } = cidrOf(network);
  const size = 2 ** (32 - prefixLength);
  if (prefixLength < 16)
    return `A big network with ${size} host(s) is currently not supported. please specify at most a /16 network`;
  if (prefixLength > 30)
    return `A network with only ${size} host(s) is too small, please specify at least a /30 network`;
  return undefined;
}

export function checkGateway6({ network6, gateway6 }: Network): void {
  if (!network6 || !gateway6 || holdsAddress(network6, gateway6) || holdsAddress("fe80::/10", gateway6))
    return;
  throw wrongInput(`The gateway ${gateway6} is neither link-local nor in ${formatCidr(cidrOf(network6))}`);
}
