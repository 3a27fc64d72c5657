import type { Feature } from "../conventions/definition.ts";
import { networkSubnets, segmentSubnets } from "./network-attributes.ts";
import { subnetCollection } from "./rules.ts";

export const subnetFeature: Feature = {
  collections: [subnetCollection],
  additions: [networkSubnets, segmentSubnets],
  extensions: {
    l2_adjacency: "L2 Adjacency",
    "segments-peer-subnet-host-routes": "Segments peer-subnet host routes",
    "subnet-dns-publish-fixed-ip": "Subnet DNS publish fixed IP",
    "subnet-external-network": "Subnet belongs to an external network",
    "subnet-segmentid-writable": "Subnet SegmentID (writable)",
    "subnet-service-types": "Subnet service types",
  },
};
