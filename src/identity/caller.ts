/** Who is calling, whichever way they proved it. */
import { ApiError } from "../errors.ts";
import type { Credentials } from "../policy/evaluate.ts";

export interface Caller {
  userId: string;
  /** Null unless the caller acts within one project. */
  projectId: string | null;
  credentials: Credentials | "unrestricted";
  /** Signed in to no project, domain or system. Only the identity API serves such a caller. */
  unscoped?: boolean;
  /** The application credential that it signed in with, if any. */
  credentialId?: string | undefined;
  /** Signed in with an application credential that may not make or delete others. */
  restricted?: boolean;
}

export const unauthorized = (message: string): ApiError =>
  new ApiError(401, message, { "WWW-Authenticate": 'Basic realm="Rackwire"' });
