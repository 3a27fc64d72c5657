import * as v from "valibot";
import type { Reply } from "./loopback-server.ts";

/** Messages of Redfish's Base registry, and the status that each is sent with. */
const STATUS = {
  MalformedJSON: 400,
  PropertyMissing: 400,
  PropertyUnknown: 400,
  PropertyValueNotInList: 400,
  ActionParameterMissing: 400,
  ActionParameterValueNotInList: 400,
  ActionParameterNotSupported: 400,
  PropertyNotWritable: 400,
  PropertyValueConflict: 400,
  HeaderInvalid: 400,
  InvalidOperationForSystemState: 400,
  GeneralError: 400,
  NoValidSession: 401,
  ResourceMissingAtURI: 404,
  OperationNotAllowed: 405,
  NotAcceptable: 406,
  ResourceInUse: 409,
  PreconditionFailed: 412,
  PreconditionRequired: 428,
  InternalError: 500,
  SessionLimitExceeded: 503,
};

/** `id` is for a vendor's own name for the error. */
export function redfishError(name: keyof typeof STATUS, message: string, id = `Base.1.16.${name}`): Reply {
  return {
    status: STATUS[name],
    headers: name === "NoValidSession" ? { "WWW-Authenticate": 'Basic realm="Redfish"' } : {},
    body: {
      error: {
        code: id,
        message,
        "@Message.ExtendedInfo": [{ MessageId: id, Message: message, Severity: "Critical" }],
      },
    },
  };
}

/** The answer to a body that does not fit its schema. */
export function invalidBody([issue]: [v.BaseIssue<unknown>, ...v.BaseIssue<unknown>[]]): Reply {
  const property = v.getDotPath(issue) ?? "the body";
  if (issue.expected === "never") return redfishError("PropertyUnknown", `${property} cannot be set here.`);
  if (issue.input === undefined) return redfishError("PropertyMissing", `${property} is required.`);
  return redfishError("PropertyValueNotInList", `${issue.received} is not an allowed value of ${property}.`);
}
