/** A bridge's token is shown once, so the slips that its config would refuse are caught before it is made. */
import ipaddr from "ipaddr.js";
import { itemsOf } from "../parts/dialog-form.tsx";

function urlProblem(text: string): string | null {
  if (!URL.canParse(text)) return "That is not a URL.";
  const { protocol, hostname, href, origin } = new URL(text);
  const isLoopback = /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);
  if (protocol !== "https:" && !(protocol === "http:" && isLoopback))
    return "A bridge on another host needs the https:// address.";
  return href === `${origin}/` ? null : "Give it with no path.";
}

function isNetwork(text: string): boolean {
  const [address = ""] = text.split("/");
  const family = ipaddr.IPv4.isValidFourPartDecimal(address) ? ipaddr.IPv4 : ipaddr.IPv6;
  if (address === text) return family.isValid(text);
  return (
    family.isValidCIDR(text) && String(family.networkAddressFromCIDR(text)) === String(family.parse(address))
  );
}

const isSource = (text: string) =>
  isNetwork(text) ||
  (/^(https?:\/\/[^/@]+(\/|$)|file:\/\/\/)/i.test(text) && !/[?#*]/.test(text) && URL.canParse(text));

const each = (isGood: (item: string) => boolean, what: string) => (text: string) => {
  const bad = itemsOf(text).find((item) => !isGood(item));
  return bad ? `${bad} is not ${what}.` : null;
};

const networks = each(isNetwork, "an address, or a network with no host bits set");

export const SETUP_CHECKS = {
  url: urlProblem,
  bmc_networks: networks,
  machine_networks: networks,
  image_sources: each(isSource, "a network, or a URL with no credentials, query or wildcard"),
};
