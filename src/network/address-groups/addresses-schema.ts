import * as v from "valibot";
import { cidrOf, formatCidr } from "../addresses/cidr.ts";
import * as is from "../conventions/scalars.ts";

/** Gives each network once, without host bits. */
export const networkList = v.pipe(
  is.orEmpty(is.uniqueList(is.cidr)),
  v.transform((cidrs) => [...new Set(cidrs.map((cidr) => formatCidr(cidrOf(cidr))))]),
);
