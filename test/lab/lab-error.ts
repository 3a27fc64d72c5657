/** A problem that the user can put right. It is printed without a stack trace. */
export class LabError extends Error {}

export function exitOnError(error: unknown): never {
  console.error(error instanceof LabError ? error.message : error);
  process.exit(1);
}
