/** What the OpenAPI documents need to know beyond a route's method, path, rule and first version. */
import type { Properties, Schema } from "./shapes.ts";

export interface Operation {
  /** It gives the `operationId` too, which generated clients depend on: "Show a node" is `showNode`. */
  summary: string;
  description?: string;
  /** It is the operation of that summary under another path, and this word tells the two ids apart. */
  spelling?: string;
  /** An object, with a property for each parameter. */
  query?: Schema;
  headers?: Schema;
  body?: Schema;
  /** The body may be left out. That goes without saying for an object that needs no property. */
  optionalBody?: true;
  /** Each status of success, with its body or with null. An operation with none refuses every request. */
  answers: Record<number, Schema | null>;
  /** Of the answers, if they are not JSON. */
  mediaType?: string;
  answerHeaders?: Properties;
}

/** By method and path, as in `GET /v1/nodes/:node`. An entry adds to what its route says of itself. */
export type Operations = Record<string, Partial<Operation>>;

export interface ApiDescription {
  /** The document is served as `<name>.json`. */
  name: string;
  title: string;
  version: string;
  description: string;
  /** Request headers that every operation takes. */
  headers?: Properties;
  /** An operation's tag, by the first word of its path, where that word will not do. */
  tags?: Record<string, string>;
  /** A function, so that only a request for the document pays for it. */
  operations(): Operations;
}

/** Makes an operation with one answer. */
export const answering =
  (status: number) =>
  (summary: string, answer: Schema | null = null, more: Partial<Operation> = {}): Operation => ({
    summary,
    answers: { [status]: answer },
    ...more,
  });

export const ok = answering(200);
export const created = answering(201);
export const accepted = (summary: string, more: Partial<Operation> = {}) =>
  answering(202)(summary, null, more);
export const done = (summary: string, more: Partial<Operation> = {}) => answering(204)(summary, null, more);

export const webSocket = (summary: string, more = ""): Operation => ({
  summary,
  description: `The request upgrades to a WebSocket, whose messages are the console's bytes. ${more}`.trim(),
  answers: { 101: null },
});

/** For a route that is there because upstream has it. */
export const refused = (summary: string, description: string): Operation => ({
  summary,
  description,
  answers: {},
});

export const withArticle = (noun: string): string =>
  `${/^(?!us)[aeio]|^[A-Z]{2}/.test(noun) ? "an" : "a"} ${noun}`;

/** `security group` is `SecurityGroup`. */
export const typeName = (words: string): string =>
  words.replace(/(?:^|[^a-z\d]+)([a-z\d]?)/gi, (_, first: string) => first.toUpperCase());
