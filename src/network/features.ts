/** Every folder's part of the API. Where several add hooks to one collection, they run in this order. */
import type { Feature } from "./conventions/definition.ts";
import { extensionFeature } from "./extensions/feature.ts";
import { networkFeature } from "./networks/feature.ts";
import { segmentFeature } from "./segments/feature.ts";

export const features: Feature[] = [extensionFeature, networkFeature, segmentFeature];
