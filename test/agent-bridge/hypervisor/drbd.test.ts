import { expect, test } from "vitest";
import { setupOf } from "../../../agent-bridge/hypervisor/disks/drbd.ts";

const shown = (resource, volume) => `resource ${resource} {
    _this_host {
        volume 0 {
            device			minor 3;
            disk			"/dev/xenvg/${volume}";
            meta-disk			"/dev/xenvg/meta";
        }
    }
}
`;
const disk = { uuid: "d1", volume: { type: "drbd", minor: 3, data: { vg: "xenvg", name: "data" } } };

test.each([
  ["Rackwire's own resource is the disk's", shown("rackwire-d1", "other"), "rackwire-d1"],
  ["Ganeti's resource on the disk's volume is the disk's", shown("resource3", "data"), "resource3"],
  [
    "Ganeti's resource on another volume is not, though it has the minor",
    shown("resource3", "other"),
    undefined,
  ],
])("%s", (_name, all, resource) => {
  expect(setupOf(all, disk)?.resource).toBe(resource);
});
