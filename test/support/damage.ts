/** Ways to spoil a good request. Each takes `{ method, path, body, headers }`, and words that its route may know. */

const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

const TEXTS = [
  ...["", " ", "text", "\0", "a\0b", "\ud800", "é😀", "%", "'; --", "../..", "a\r\nb", "{x}", "(?", "*", "-"],
  ...["__proto__", "constructor", "toString", "None", "true", "0", "-1", "1e999", "99999999999999999999"],
  ...[
    "x".repeat(256),
    "x".repeat(5000),
    "00000000-0000-0000-0000-000000000000",
    "9999-99-99T99:99:99Z",
    "http://[",
  ],
];
/** JSON that no JavaScript value spells. */
const RAW = [
  "1e999",
  "-1e999",
  "123456789012345678901234567890",
  "1.0",
  "-0",
  '{"__proto__":{"a":1}}',
  '{"a":1,"a":2}',
];
const VALUES = [
  ...TEXTS,
  ...[
    null,
    true,
    false,
    0,
    -1,
    1.5,
    2 ** 31,
    2 ** 53,
    [],
    [null],
    [[]],
    ["text"],
    [{}],
    {},
    { "": null },
    { a: {} },
    nested(20),
  ],
  ...RAW.map((text) => `<raw>${text}</raw>`),
];
/** Well formed, so that they pass the parsers and meet the rules. */
const ADDRESSES = [
  ...["0.0.0.0", "255.255.255.255", "10.1.0.1", "::", "::ffff:10.1.0.1", "2001:db8::1", "ff:ff:ff:ff:ff:fe"],
  ...[
    "0.0.0.0/0",
    "255.255.255.255/32",
    "10.1.0.0/31",
    "::/0",
    "2001:db8::/64",
    "ffff::/16",
    "slaac",
    6,
    128,
  ],
];
const BODIES = [
  "",
  "{",
  "null",
  "7",
  '"text"',
  "[]",
  "[null]",
  "{}",
  "\ufeff{}",
  "[".repeat(5000),
  Buffer.from([0x22, 0xff, 0x22]),
];
const ESCAPES = ["%", "%zz", "%ff", "%00", "%2f", "%c0%80", "%ed%a0%80", ".json"];
const HEADERS = [
  ...["Accept", "Authorization", "Content-Encoding", "Content-Type", "Forwarded", "If-Match", "Range"],
  ...["OpenStack-API-Version", "X-OpenStack-Ironic-API-Version", "X-Auth-Token", "X-Subject-Token"],
  ...["X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-OpenStack-Request-Id"],
];
const HEADER_VALUES = [
  "",
  "ÿ",
  ",",
  "1.",
  "1.999999999999999999999",
  "baremetal ÿ",
  "Basic",
  "Basic !!!",
  "Basic /w==",
  "Bearer ",
  "a.b.c",
  "e30.e30.",
  "x".repeat(4000),
];

export const toText = (body) =>
  JSON.stringify(body)?.replace(/"<raw>(.*?)<\/raw>"/g, (_all, raw) => raw.replaceAll('\\"', '"'));

const inUrl = (random) =>
  random.between(0, 3) === 0 ? random.pick(ESCAPES) : encodeURIComponent(random.pick(TEXTS).toWellFormed());

/** A copy in which one place, at any depth, is replaced, removed or added. */
function spoil(value, random, words, values = VALUES) {
  if (typeof value !== "object" || value === null || random.between(0, 9) === 0) return random.pick(values);
  const keys = Object.keys(value);
  if (Array.isArray(value))
    return keys.length > 0 ? value.with(0, spoil(value[0], random, words, values)) : [random.pick(values)];
  if (keys.length === 0 || random.between(0, 2) === 0)
    return { ...value, [random.pick(words)]: random.pick(values) };
  const key = random.pick(keys);
  return {
    ...value,
    [key]: random.between(0, 5) === 0 ? undefined : spoil(value[key], random, words, values),
  };
}

function spoilPatch(random, words) {
  const path = `/${random.pick(words)}${random.pick(["", "", "", "/0", "/-", "/__proto__", "/a/b"])}`;
  return [{ op: random.pick(["add", "add", "replace", "remove"]), path, value: random.pick(VALUES) }];
}

export const damage = {
  field: (request, random, words) => ({
    body: toText(
      Array.isArray(request.body) && random.between(0, 3) > 0
        ? spoilPatch(random, words)
        : spoil(request.body ?? {}, random, words),
    ),
  }),
  /** Inside a body's one key. `ids` are those of real objects, mostly of the wrong kind. */
  attribute({ body, ids }, random, words) {
    const [[key, inner] = ["unknown"]] = Object.entries(body ?? {});
    const spoilt = spoil(inner, random, words, random.pick([VALUES, VALUES, ADDRESSES, ids]));
    return { body: toText({ ...body, [key]: spoilt }) };
  },
  body: (_request, random) => ({ body: random.pick(BODIES) }),
  query({ path }, random, words) {
    const name = random.pick([random.pick(words), random.pick(["limit", "marker", "sort_key", "fields"])]);
    const value = random.between(0, 3) === 0 ? random.pick(words) : inUrl(random);
    return { path: `${path}${path.includes("?") ? "&" : "?"}${name}=${value}` };
  },
  segment({ path }, random) {
    const segments = path.split("?")[0].split("/");
    // The first two say whose error format is due, and dots would climb out of them.
    const at = random.between(Math.min(3, segments.length), Math.max(3, segments.length - 1));
    return {
      path:
        segments.length > 2
          ? segments.toSpliced(at, 1, `${random.pick(["", "a"])}${inUrl(random)}`).join("/")
          : path,
    };
  },
  header: ({ headers }, random) => ({
    headers: { ...headers, [random.pick(HEADERS)]: random.pick(HEADER_VALUES) },
  }),
};
