import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { relay, splice } from "../../cli/join-streams.ts";

test.each([relay, splice])(
  "joining a stream to one that has gone ends it, and does not throw (%#)",
  async (join) => {
    const [left, gone] = [new PassThrough(), new PassThrough()];
    await once(gone.destroy(), "close");
    await join(left, gone);
    expect(left.destroyed).toBe(true);
  },
);
