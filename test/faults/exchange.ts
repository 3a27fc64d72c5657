import { request } from "node:http";
import { text } from "node:stream/consumers";

const SILENCE_MS = 90_000;

/** One request on a connection of its own. With no answer, `failure` is the error's code. */
export function exchange(origin, method, path, { headers = {}, body = undefined } = {}) {
  return new Promise((resolve) => {
    const fail = ({ code }) => resolve({ failure: code });
    const read = async (answer) => {
      const content = await text(answer);
      const isJson = content && answer.headers["content-type"]?.includes("json");
      resolve({ status: answer.statusCode, text: content, body: isJson ? JSON.parse(content) : undefined });
    };
    const all = { "content-type": "application/json", ...headers };
    const sent = request(origin, { method, path, headers: all, agent: false, timeout: SILENCE_MS });
    sent.on("response", (answer) => read(answer).catch(fail)).on("error", fail);
    sent.on("timeout", () => sent.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" })));
    sent.end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}
