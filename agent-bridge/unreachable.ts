import { CommandFailure } from "./handler.ts";

/** Whether the other end did not answer, so that a later try may work. */
export const isUnreachable = (error: unknown): error is CommandFailure =>
  error instanceof CommandFailure && error.kind === "unreachable";
