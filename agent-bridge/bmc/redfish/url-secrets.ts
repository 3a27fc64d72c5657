/** The parts of a URL that may grant access: its password and its query. */
export function secretsIn(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, search } = new URL(text);
  return [password, search.slice(1)].filter(Boolean);
}

export const withoutSecrets = (text: string) =>
  secretsIn(text).reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
