/** The lower-case, colon-separated form of an Ethernet address written with colons or hyphens. */
export function normalizeMac(text: string): string | undefined {
  const mac = text.toLowerCase().replaceAll("-", ":");
  return /^([\da-f]{2}:){5}[\da-f]{2}$/.test(mac) ? mac : undefined;
}
