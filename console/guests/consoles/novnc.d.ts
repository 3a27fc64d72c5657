/** The part of noVNC that is used here. It ships no types. */
declare module "@novnc/novnc" {
  /** What it needs of a WebSocket. */
  export interface Channel {
    binaryType: string;
    protocol: string;
    readyState: "open" | "closed";
    onopen: (() => void) | null;
    onerror: (() => void) | null;
    onmessage: ((event: { data: ArrayBufferLike }) => void) | null;
    onclose: ((event: { code: number }) => void) | null;
    send(data: Uint8Array): void;
    close(): void;
  }

  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: Channel);
    scaleViewport: boolean;
    background: string;
    focus(): void;
    sendKey(keysym: number, code: string, down?: boolean): void;
    sendCtrlAltDel(): void;
  }
}
