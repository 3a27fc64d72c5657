import { CommandFailure } from "../../handler.ts";
import { errorBody, parseDocument } from "./resources.ts";

const MAX_DETAIL_LENGTH = 500;

/** A BMC's answer with an error status, in the BMC's own words where it gave any. */
export class Rejection extends CommandFailure {
  readonly status: number;
  readonly detail: string;

  /** BMCs quote the values that they dislike, so `secrets` are struck out. */
  constructor(method: string, url: URL, status: number, body: string, secrets: (string | undefined)[]) {
    let detail = detailOf(body);
    for (const secret of secrets) if (secret) detail = detail.replaceAll(secret, "***");
    detail = detail.replace(/\s+/g, " ").slice(0, MAX_DETAIL_LENGTH);
    const answer = `The BMC at ${url.origin} answered ${method} ${url.pathname} with HTTP ${status}`;
    const denied = status === 401 || status === 403;
    super(denied ? "denied" : "failed", `${answer}${detail && ` (${detail})`}. ${adviceFor(status)}`);
    this.status = status;
    this.detail = detail;
  }
}

function detailOf(body: string): string {
  const error = parseDocument(errorBody, body)?.error;
  const extended = [error?.["@Message.ExtendedInfo"] ?? []]
    .flat()
    .map(({ MessageId, Message, MessageArgs = [], RelatedProperties = [], Resolution }) => {
      // Some BMCs name the parameter that they miss only here.
      const unsaid = [...MessageArgs, ...RelatedProperties].filter((each) => !Message?.includes(each));
      return [MessageId, Message, ...unsaid, Resolution].filter(Boolean).join(" ");
    });
  return extended.join("; ") || [error?.code, error?.message].filter(Boolean).join(" ");
}

function adviceFor(status: number): string {
  if (status === 401) return "It rejected the credentials: check redfish_username and redfish_password.";
  if (status === 403) return "Check redfish_username, redfish_password and that account's privileges.";
  if (status === 404) return "Check redfish_address and redfish_system_id.";
  return "Check the BMC's state and its event log.";
}

export const isRejection = (error: unknown, ...statuses: number[]): error is Rejection =>
  error instanceof Rejection && statuses.includes(error.status);

/** The BMC understood the request and will not do it in that form, so another form may work. */
export const isRefusal = (error: unknown): error is Rejection => isRejection(error, 400, 405, 422, 501);
