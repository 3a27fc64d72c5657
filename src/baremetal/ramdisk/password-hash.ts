/** SHA-512 crypt (`$6$`), the form in which the agent hands a rescue password to `chpasswd`. */

const ALPHABET = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const ROUNDS = 5000;
const NOTHING = new Uint8Array();

async function digest(...parts: Uint8Array[]): Promise<Uint8Array> {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => {
    whole.set(part, at);
    return at + part.length;
  }, 0);
  return new Uint8Array(await crypto.subtle.digest("SHA-512", whole));
}

const stretch = (block: Uint8Array, length: number) =>
  Uint8Array.from({ length }, (_, at) => block[at % block.length] ?? 0);
const times = (count: number, part: Uint8Array) => Array.from({ length: count }, () => part);

function encode(hash: Uint8Array): string {
  const digits = (bits: number, count: number) =>
    Array.from({ length: count }, (_, at) => ALPHABET[(bits >> (6 * at)) & 63]).join("");
  const triples = Array.from({ length: 21 }, (_, at) =>
    [0, 1, 2].reduce((bits, place) => (bits << 8) | (hash[at + 21 * ((at + place) % 3)] ?? 0), 0),
  );
  return triples.map((bits) => digits(bits, 4)).join("") + digits(hash[63] ?? 0, 2);
}

const randomSalt = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => ALPHABET[byte & 63]).join("");

export async function hashPassword(text: string, saltText = randomSalt()): Promise<string> {
  const [password, salt] = [new TextEncoder().encode(text), new TextEncoder().encode(saltText)];
  const alternate = await digest(password, salt, password);
  const byLength = [...password.length.toString(2)]
    .reverse()
    .map((bit) => (bit === "1" ? alternate : password));
  let hash = await digest(password, salt, stretch(alternate, password.length), ...byLength);
  const mixedPassword = stretch(await digest(...times(password.length, password)), password.length);
  const mixedSalt = stretch(await digest(...times(16 + (hash[0] ?? 0), salt)), salt.length);
  for (let round = 0; round < ROUNDS; round++) {
    const [first, last] = round % 2 ? [mixedPassword, hash] : [hash, mixedPassword];
    hash = await digest(first, round % 3 ? mixedSalt : NOTHING, round % 7 ? mixedPassword : NOTHING, last);
  }
  return `$6$${saltText}$${encode(hash)}`;
}
