/**
 * Kernel arguments end up on a line of an iPXE script, and iPXE has no quoting that would make them
 * safe. So whatever it would read as more than an argument is refused.
 */

const IPXE_OPERATORS = new Set(["||", "&&", ";"]);
/** x86 kernels cut their command line at 2,048 bytes, and the bridge adds arguments of its own. */
const MAX_LENGTH = 1700;

/** Says what is wrong with these arguments, without repeating them: they may hold a password. */
export function kernelArgumentsProblem(text: string): string | undefined {
  if (/[^\x20-\x7e]/.test(text)) return "must be one line of printable ASCII";
  if (text.length > MAX_LENGTH) return `must be at most ${MAX_LENGTH} characters, or the kernel cuts them`;
  if (text.includes("${")) return "must not contain a $ followed by {, which iPXE expands";
  if (text.includes("\\")) return "must not contain a backslash, with which iPXE joins lines";
  for (const word of text.split(" ")) {
    if (IPXE_OPERATORS.has(word))
      return `must not contain the word ${word}, which starts another iPXE command`;
    if (word.startsWith("#"))
      return "must not contain a word that begins with #, which starts an iPXE comment";
    if (/^ipa[-_]api[-_]url=/.test(word))
      return "must not set ipa-api-url, which the bridge points at itself";
  }
  return undefined;
}
