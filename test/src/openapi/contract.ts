/** Holds real requests and answers against the OpenAPI documents. */

import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const JSON_TYPE = "application/json";
const minorOf = (version) => Number(version?.split(".")[1] ?? Number.POSITIVE_INFINITY);

/** A published answer may gain properties. Here one that its schema does not name is a fault. */
const closed = (document) =>
  JSON.parse(JSON.stringify(document), (_key, value) =>
    [value?.type].flat().includes("object") && value.properties
      ? { additionalProperties: false, ...value }
      : value,
  );

export const operationsOf = (document) =>
  Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );

class Schemas {
  #ajv = addFormats(
    new Ajv({
      strictTypes: false,
      passContext: true,
      inlineRefs: false,
      validateSchema: false,
      code: { optimize: false },
    }),
  );
  #compiled = new Map();

  constructor({ components }) {
    this.#ajv.addKeyword("components");
    this.#ajv.addKeyword({
      keyword: "x-since",
      validate(since) {
        return minorOf(since) <= this.version;
      },
    });
    this.#ajv.addSchema({ components }, "document");
  }

  /** What is wrong with the value in that microversion, if anything. */
  fault(schema, value, version = Number.POSITIVE_INFINITY) {
    const text = JSON.stringify(schema).replaceAll('"#/components/', '"document#/components/');
    if (!this.#compiled.has(text)) this.#compiled.set(text, this.#ajv.compile(JSON.parse(text)));
    const validate = this.#compiled.get(text);
    if (validate.call({ version }, value)) return undefined;
    return validate.errors
      .map(({ instancePath, message, params }) =>
        `${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim(),
      )
      .join("; ");
  }
}

export class Contract {
  operations = [];
  /** The operations of which a success, or an error, has passed. */
  succeeded = new Set();
  refused = new Set();

  /** `documents` are by name. */
  constructor(documents) {
    for (const [name, document] of Object.entries(documents)) {
      const strictDocument = closed(document);
      const [requests, answers] = [new Schemas(document), new Schemas(strictDocument)];
      const { pathname } = new URL(document.servers[0].url);
      const strict = operationsOf(strictDocument);
      for (const [at, operation] of operationsOf(document).entries()) {
        const path = operation.path.replaceAll(".", "\\.").replace(/{\w+}/g, "[^/]+").replace(/\/$/, "");
        // Only the first API has `/` without its prefix.
        const prefix = `(${pathname.replace(/\/$/, "")})${path || name === "baremetal" ? "?" : ""}`;
        this.operations.push({
          ...operation,
          responses: { ...strict[at].responses, error: strictDocument.components.responses.Error },
          name: `${name}: ${operation.method} ${operation.path}`,
          pattern: new RegExp(`^${prefix}${path}/?$`),
          requests,
          answers,
        });
      }
    }
    // A fixed word wins over a parameter.
    this.operations.sort((one, other) => one.path.split("{").length - other.path.split("{").length);
  }

  find(method, path) {
    const { pathname } = new URL(path, "http://localhost");
    return this.operations.find((each) => each.method === method && each.pattern.test(pathname));
  }

  #answerFaults(operation, { status, headers, text }) {
    const response = operation.responses[status >= 400 ? "error" : status];
    if (!response) return ["the status is not described"];
    const faults = Object.keys(response.headers ?? {}).flatMap((name) =>
      headers.has(name) ? [] : `no header ${name}`,
    );
    const [type, { schema }] = Object.entries(response.content ?? {})[0] ?? [undefined, {}];
    if (!type) return text === "" ? faults : ["the answer has a body"];
    if (!headers.get("Content-Type")?.startsWith(type)) return [`the answer is not ${type}`];
    if (type !== JSON_TYPE) return faults;
    const version = minorOf(headers.get("X-OpenStack-Ironic-API-Version"));
    return [...faults, operation.answers.fault(schema, JSON.parse(text), version)];
  }

  #requestFaults({ parameters, requestBody, requests }, path, body) {
    const query = new URL(path, "http://localhost").searchParams;
    const known = parameters.filter((each) => each.in === "query");
    const isSent = body !== undefined && JSON.stringify(body) !== "{}";
    const sent = typeof body === "string" ? JSON.parse(body) : body;
    const fault = requestBody
      ? (isSent || requestBody.required) && requests.fault(requestBody.content[JSON_TYPE].schema, sent)
      : isSent && "it is not described";
    return [
      ...[...query.keys()].map((name) => !known.some((each) => each.name === name) && `no parameter ${name}`),
      ...known.map(({ name, required }) => required && !query.has(name) && `${name} is not required`),
      fault && `request body: ${fault}`,
    ];
  }

  /** A line for each way in which an answer, or a request that was accepted, differs from its description. */
  faults(method, path, body, answer) {
    const operation = this.find(method, path);
    if (!operation) return [`${method} ${path} is not described`];
    const isSuccess = answer.status < 400;
    const faults = [
      ...this.#answerFaults(operation, answer),
      ...(isSuccess ? this.#requestFaults(operation, path, body) : []),
    ].filter(Boolean);
    if (faults.length === 0) (isSuccess ? this.succeeded : this.refused).add(operation.name);
    return faults.map((fault) => `${operation.name} ${answer.status}: ${fault}`);
  }
}
