import type { Feature } from "../jobs/feature.ts";
import { modifyNode } from "./modify.ts";
import { removeNode } from "./remove.ts";
import { catchUp, setOnline } from "./returning.ts";

export const nodeFeature: Feature = { opcodes: [modifyNode, removeNode], steps: [catchUp, setOnline] };
