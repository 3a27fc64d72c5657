/** What the trace is asked. The URL holds it under these names, so an answer can be shared as a link. */
import { parseIp } from "../../../src/network/addresses/ip.ts";
import { path, withQuery } from "../../api/client.ts";
import { parsePorts } from "../security-groups/traffic.ts";

export interface Question {
  from: string;
  to: string;
  protocol: string;
  port: string;
  source: string;
  /** `true`, or nothing. */
  ignore_status: string;
}

export function questionIn(parameters: URLSearchParams): Question {
  const read = (name: keyof Question) => parameters.get(name) ?? "";
  return {
    from: read("from"),
    to: read("to"),
    protocol: read("protocol") || (read("port") ? "tcp" : "icmp"),
    port: read("port"),
    source: read("source"),
    ignore_status: read("ignore_status"),
  };
}

export const tidied = (question: Question): Question => ({
  ...question,
  to: question.to.trim(),
  source: question.source.trim(),
  port: question.protocol === "icmp" ? "" : question.port.trim(),
});

export function faultsOf(question: Question) {
  const { from, to, protocol, port, source } = tidied(question);
  return {
    from: from ? null : "Choose the port that sends.",
    to: parseIp(to) ? null : "Give an IP address, or choose a port's.",
    port: protocol === "icmp" || (/^\d+$/.test(port) && parsePorts(port)) ? null : "Give 1 to 65535.",
    source: !source || parseIp(source) ? null : "Give an IP address.",
  };
}

export const tracePath = ({ from, to, ...rest }: Question): string =>
  withQuery(path`/rackwire/v1/network/ports/${from}/trace`, { destination: to, ...rest });
