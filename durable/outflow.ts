/**
 * Bounds what is written to a bridge's socket and not yet read. The platform buffers without limit, and does not
 * say how much. So the stream is marked now and then, with a frame that every release answers as it reads it.
 */

export const MOST_UNREAD = 16 * 1024 * 1024;
const MARK_EVERY = 256 * 1024;
/** What a frame costs in the buffer besides its text. */
const FRAME_COST = 256;
const MARK = "mark:";

/** Kept with the rest of the socket's attachment, where it outlives hibernation. */
interface Flow {
  sent?: number;
  read?: number;
}

export function isBackedUp(socket: WebSocket): boolean {
  const { sent = 0, read = 0 }: Flow = socket.deserializeAttachment();
  return sent - read >= MOST_UNREAD;
}

/** Throws if the socket is closed. */
export function write(socket: WebSocket, frame: string): void {
  const flow: Flow = socket.deserializeAttachment();
  const before = flow.sent ?? 0;
  const sent = before + frame.length + FRAME_COST;
  socket.send(frame);
  socket.serializeAttachment({ ...flow, sent });
  // A command that names no node is refused at once, and is neither logged nor journalled.
  if (Math.floor(sent / MARK_EVERY) > Math.floor(before / MARK_EVERY))
    socket.send(JSON.stringify({ type: "command", id: MARK + sent }));
}

/** Takes the id of any result. */
export function noteAnswer(socket: WebSocket, id: string): void {
  if (!id.startsWith(MARK)) return;
  const flow: Flow = socket.deserializeAttachment();
  const read = Number(id.slice(MARK.length));
  if (read > (flow.read ?? 0) && read <= (flow.sent ?? 0)) socket.serializeAttachment({ ...flow, read });
}
