import * as v from "valibot";
import { fault } from "../conventions/errors.ts";
import * as is from "../conventions/scalars.ts";

export const DEFAULT_NAME = "default";

export const groupName = v.pipe(
  is.string(),
  v.transform((name) => {
    if (name.toLowerCase() !== DEFAULT_NAME) return name;
    throw fault(409, "SecurityGroupDefaultAlreadyExists", "Default security group already exists.");
  }),
);
