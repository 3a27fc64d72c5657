/** The names under which a port's addresses are known in the operator's DNS domain. */
import { invalid } from "../../errors.ts";
import type { Settings } from "../../settings/definition.ts";
import { NO_DNS_DOMAIN } from "../settings-schema.ts";
import type { Port } from "./store.ts";

const LONGEST_NAME = 255;

const domainOf = ({ dns_domain }: Settings) => dns_domain.replace(/\.?$/, ".");

export function settleDnsName(port: Port, settings: Settings): void {
  const domain = domainOf(settings);
  const refusal = (reason: string) => invalid(`Invalid input for dns_name. Reason: ${reason}.`);
  if (domain === `${NO_DNS_DOMAIN}.`) {
    // Nova names every port that it binds, so upstream drops the name rather than refuse it.
    port.dns_name = "";
    port.dns_domain = "";
  } else if (port.dns_name.endsWith(".")) {
    if (!port.dns_name.endsWith(`.${domain}`))
      throw refusal(`A fully qualified name must end in '.${domain}'`);
  } else if (`${port.dns_name}.${domain}`.length > LONGEST_NAME) {
    throw refusal(`With the domain '${domain}' it is longer than ${LONGEST_NAME} characters`);
  }
}

export const dnsAssignment = (port: Port, settings: Settings) =>
  port.fixed_ips.map(({ ip_address }) => {
    const hostname = port.dns_name || `host-${ip_address.replace(/[.:]/g, "-")}`;
    return {
      ip_address,
      hostname,
      fqdn: hostname.endsWith(".") ? hostname : `${hostname}.${domainOf(settings)}`,
    };
  });
