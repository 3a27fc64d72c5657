/** No program meets an error that it does not expect. A client checks its own answers as they come. */

/** All that a fault may cause. */
const isExpected = ({ message, status }) => status === 503 || message.includes("Interrupted: ");

export function* answers({ logs }) {
  for (const [name, text] of Object.entries(logs)) {
    // A kill may have cut the last line short.
    for (const [line] of text.matchAll(/^\{.*"level":"error".*\}$/gm))
      if (!isExpected(JSON.parse(line))) yield `${name} logged ${line.slice(0, 500)}`;
  }
}
