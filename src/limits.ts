/**
 * Limits of Cloudflare's production platform that workerd does not enforce on its own. Rackwire enforces
 * them everywhere, so that what passes on a laptop also passes when deployed.
 */
export const PlatformLimit = {
  rowBytes: 2_000_000,
  queriesPerInvocation: 1000,
  statementBytes: 100_000,
  functionArguments: 32,
  urlBytes: 16_384,
  pbkdf2Rounds: 100_000,
} as const;
