/** Workers Paid, in US dollars, from developers.cloudflare.com/workers/platform/pricing. */
export const PLAN = 5;

/** For each count: how much a month includes, and the price of each further million. */
export const PRICES = {
  requests: [10e6, 0.3],
  cpuMs: [30e6, 0.02],
  objectRequests: [1e6, 0.15],
  // 400,000 GB-s, and $12.50 a million, at 128 MB an object.
  objectSeconds: [400_000 / 0.128, 12.5 * 0.128],
  objectWrites: [50e6, 1],
  rowsRead: [25e9, 0.001],
  rowsWritten: [50e6, 1],
  blobWrites: [1e6, 4.5],
  blobReads: [10e6, 0.36],
};

/** A million that is begun is paid in full. */
export function priceOf(name: keyof typeof PRICES, count: number): number {
  const [included, perMillion] = PRICES[name];
  return Math.ceil(Math.max(0, count - included) / 1e6) * perMillion;
}
