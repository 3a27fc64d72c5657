import type { Reply } from "./loopback-server.ts";

/** Messages of Redfish's Base registry, and the status that each is sent with. */
const STATUS = {
  MalformedJSON: 400,
  PropertyMissing: 400,
  PropertyUnknown: 400,
  PropertyValueNotInList: 400,
  ActionParameterMissing: 400,
  ActionParameterValueNotInList: 400,
  NoValidSession: 401,
  ResourceMissingAtURI: 404,
  OperationNotAllowed: 405,
  PreconditionFailed: 412,
  PreconditionRequired: 428,
  SessionLimitExceeded: 503,
};

export function redfishError(name: keyof typeof STATUS, message: string): Reply {
  const id = `Base.1.16.${name}`;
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
