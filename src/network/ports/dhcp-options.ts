import { invalidInput } from "../conventions/errors.ts";
import type { DhcpOption } from "./input-schema.ts";

const MAX_OPTIONS = 512;

const nameOf = (option: DhcpOption) => `${option.opt_name}\n${option.ip_version}`;

/** An update sets or removes the options that it names, and leaves the others. */
export function mergeOptions(held: DhcpOption[], given: DhcpOption[]): DhcpOption[] {
  const latest = new Map([...held, ...given].map((option) => [nameOf(option), option]));
  const options = [...latest.values()].filter((option) => option.opt_value !== null);
  if (options.length > MAX_OPTIONS)
    throw invalidInput(`A port can have at most ${MAX_OPTIONS} extra DHCP options`);
  return options.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}
