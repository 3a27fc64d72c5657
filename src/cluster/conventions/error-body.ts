import { ApiError } from "../../errors.ts";

const EXPLANATIONS: Record<number, string> = {
  400: "Bad request syntax or unsupported method",
  401: "No permission -- see authorization schemes",
  403: "Request forbidden -- authorization will not help",
  404: "Nothing matches the given URI",
  409: "Request conflict",
  413: "Entity is too large",
  414: "URI is too long",
  415: "Entity body in unsupported format",
  429: "The user has sent too many requests in a given amount of time",
  500: "Server got itself in trouble",
  501: "Server does not support this operation",
  502: "Invalid responses from another server/proxy",
  503: "The server cannot process the request due to a high load",
};

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#x27;",
};

export const noSuchResource = () => new ApiError(404, "Not Found");

/** Upstream escapes the message for HTML, even in JSON. */
export const errorBody = ({ status, message }: ApiError) => ({
  code: status,
  message: message.replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char),
  explain: EXPLANATIONS[status] ?? "Unknown",
});
