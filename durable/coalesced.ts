/** A task that never runs twice at once. Calls that come during a run share the next one. */
export function coalesced(task: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isDue = false;
  const drain = async () => {
    try {
      while (isDue) {
        isDue = false;
        await task();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    isDue = true;
    running ??= Promise.resolve().then(drain);
    return running;
  };
}
