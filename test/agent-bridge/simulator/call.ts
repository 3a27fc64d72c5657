import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";

interface Options {
  method?: string;
  headers?: Record<string, string>;
  body?: unknown;
  ca?: string;
}

/** One JSON request. HTTPS is verified, against `ca` if given. */
export async function call(url: string, { body, ...options }: Options = {}) {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    (url.startsWith("https:") ? https : http)
      .request(url, { method, agent: false, ...options }, resolve)
      .on("error", reject)
      .end(body === undefined ? undefined : JSON.stringify(body));
  });
  const answer = await text(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    body: answer ? JSON.parse(answer) : undefined,
  };
}

export const basic = (username: string, password: string) => ({
  Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
});
