/** All that the differential test has to know about one API. */
import type { Answer, Request, Server } from "./server.ts";
import type { Session, Vocabulary } from "./session.ts";

export interface Operation {
  /** A request that succeeds, as in `PUT /v1/nodes/$node/traits/$$trait`. */
  line: string;
  since: number;
  body?: unknown;
  /** Why the real server never answers it with a success here. */
  neverSucceeds?: string;
}

export interface Difference {
  request: Request;
  answers: { upstream: Answer; rackwire: Answer };
  /** `status`, `header.location`, `error`, or a place in the body such as `body.nodes.*.name`. */
  where: string;
  upstream: unknown;
  rackwire: unknown;
}

export type Scenario = (session: Session) => Promise<void>;

export interface Dialect extends Vocabulary {
  operations: Operation[];
  scenarios: Record<string, Scenario>;
  /** The differences that are meant, by their ids in docs/compatibility.md. */
  deliberate: Record<string, (difference: Difference) => boolean>;
  comparedHeaders: string[];
  /** Whether each server makes up its own text at that place, as it does ids. */
  isMadeUp(where: string, text: string): boolean;
  /** An error's body without its wording. */
  errorShape(body: unknown): string;
  /** Waits for the work that a successful write has started. */
  settle(server: Server, request: Request, answer: Answer): Promise<void>;
  /** Removes all that a scenario has left, whatever its state. */
  clear(server: Server): Promise<void>;
}

/** `GET /v1/nodes/$node?fields=name` and `GET /v1/nodes/:ident` are both `GET /v1/nodes/*`. */
export const shapeOf = (line: string): string => line.replace(/\?.*/, "").replace(/(?<=\/)[$:][^/]*/g, "*");

/** Where a word could also be a name, as `detail` could, the word wins. */
export function operationOf(operations: Operation[], { method, path }: Request): Operation | undefined {
  const asked = `${method} ${path.replace(/\?.*/, "")}`.split("/");
  const wildcards = ({ line }: Operation) => shapeOf(line).split("*").length;
  return operations
    .filter(({ line }) => {
      const parts = shapeOf(line).split("/");
      return (
        parts.length === asked.length && parts.every((part, index) => part === "*" || part === asked[index])
      );
    })
    .sort((one, other) => wildcards(one) - wildcards(other))[0];
}
