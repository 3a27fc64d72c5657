/**
 * Runs a workload against one server. `kept` is that server's own, for ids that later workloads need. A workload
 * also says if it `polls` for work to end, `repeats` another's requests, or stands `aside` from the mean.
 */
export async function time({ runs, clients = 1, before, run, check }, client, kept) {
  await before?.(client, kept);
  const samples = [];
  let next = 0;
  let last;
  const began = performance.now();
  const work = async () => {
    while (next < runs) {
      const start = performance.now();
      last = await run(client, kept, next++);
      samples.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: clients }, work));
  const elapsed = performance.now() - began;
  await check?.(last, client, kept);
  return { samples, elapsed };
}
