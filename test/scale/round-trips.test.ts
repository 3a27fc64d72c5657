import { expect, test } from "vitest";
import { countRoundTrips } from "./round-trips.ts";

test("the hot paths make no more round trips and statements, and read and write no more rows", async () => {
  expect(await countRoundTrips()).toMatchInlineSnapshot(`
    {
      "Add a security group rule": [
        6,
        11,
        23,
        17,
      ],
      "Create 100 ports in bulk": [
        10,
        22,
        3320,
        2003,
      ],
      "Create a diskless instance": [
        19,
        38,
        53,
        38,
      ],
      "Create a network and its subnet": [
        20,
        44,
        152,
        64,
      ],
      "Create a port": [
        9,
        21,
        102,
        23,
      ],
      "Create a router and attach a subnet": [
        13,
        29,
        93,
        46,
      ],
      "Enrol a node": [
        1,
        2,
        4,
        11,
      ],
      "List 1,000 nodes in detail": [
        1,
        3,
        26,
        0,
      ],
      "List 1,000 ports": [
        1,
        1,
        5695,
        0,
      ],
      "List 50 instances in bulk": [
        2,
        9,
        377,
        0,
      ],
      "Manage, provide, deploy and undeploy a node, 8 clients": [
        18,
        57,
        85,
        72,
      ],
      "Patch a node": [
        2,
        8,
        7,
        7,
      ],
      "Show a node": [
        1,
        2,
        2,
        0,
      ],
      "Show a port": [
        1,
        1,
        7,
        0,
      ],
      "Tag job, from submit to success": [
        6,
        16,
        22,
        21,
      ],
    }
  `);
});
