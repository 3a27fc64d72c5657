import { COMPILING_STEPS, compileRegex } from "../../regex.ts";
import type { Budget } from "./budget.ts";

export function findsMatch(regex: string, text: string, extent: "whole" | "part", budget: Budget): boolean {
  const compiled = compileRegex(regex);
  budget.spend("steps of regular expressions", compiled.programSize() * (text.length + COMPILING_STEPS));
  return extent === "whole" ? compiled.testExact(text) : compiled.test(text);
}
