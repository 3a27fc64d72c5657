interface Loading<Data> {
  data: Data | undefined;
  error: unknown;
  refetch(): unknown;
}

/** Several queries as one, which has data once all of them do. */
export function together<Data extends object>(
  queries: { [Name in keyof Data]: Loading<Data[Name]> },
): Loading<Data> {
  const entries = Object.entries<Loading<unknown>>(queries);
  const isLoaded = entries.every(([, { data }]) => data !== undefined);
  return {
    // `fromEntries` forgets which name has which type.
    data: isLoaded
      ? (Object.fromEntries(entries.map(([name, { data }]) => [name, data])) as Data)
      : undefined,
    error: entries.map(([, { error }]) => error).find(Boolean),
    refetch: () => entries.map(([, query]) => query.refetch()),
  };
}
