/** What the seed chooses from. */

export const ODD_VALUES: unknown[] = [
  null,
  "",
  " ",
  "text",
  "True",
  "7",
  true,
  false,
  0,
  1,
  -1,
  1.5,
  [],
  ["text"],
  {},
  { key: "value" },
];
export const ODD_QUERY_VALUES = ["", "text", "0", "-1", "1.5", "True", "None", "a,b", "%20", "%C3%A9"];

/** The version that brought something, after the one before. */
export const versionsAround = (since: number): number[] => (since > 1 ? [since - 1, since] : [since]);
