/**
 * Guards that a run can do without, to show that it then fails, and by which check. Each edit is a built file, a
 * pattern and its replacement. The bundler may add a number to any name.
 */
const WORKER = "worker.js";
const BRIDGE = "rackwire-bridge.js";

export const GUARDS = {
  /** The check in the batch that an address is still free, and the lock that makes rivals take turns. */
  addresses: {
    caughtBy: /^unique: The address/,
    edits: [
      [WORKER, /guard\d*\(sql`changes\(\) = \$\{count\d*\}`\)/, "sql`select 1`"],
      [WORKER, /await route\d*\.lock\?\.\(session\d*\)/, "undefined"],
    ],
  },
  idempotency: {
    caughtBy: /^kept: /,
    edits: [[WORKER, /\w+\.request\.headers\.get\(IDEMPOTENCY_HEADER\)/, "null"]],
  },
  /** The bridge's memory of how a command ended. */
  journal: {
    caughtBy: /^once: The command/,
    edits: [[BRIDGE, /this\.#options\.journal\.get\(\w+\.id\)\?\.outcome/, "undefined"]],
  },
  /** Taking up the unfinished jobs after a crash. */
  "job-recovery": {
    caughtBy: /^finished: Gave up waiting until job/,
    edits: [[WORKER, /(of unknown\d*\)) this\.#adopt\(\w+\)/, "$1"]],
  },
  /** Telling a database that is away from a step that has failed. */
  interruptions: {
    caughtBy: /^(finished|answers): .*(database did not answer|unexpected error)/,
    edits: [[WORKER, /new Error\(INTERRUPTED \+ (\w+)\)/, "new ApiError(503, $1)"]],
  },
  /** Forgetting the OVN rows of what has been deleted. */
  "ovn-removal": {
    caughtBy: /^ovn: OVN has what the API lacks/,
    edits: [[BRIDGE, /else this\.units\.delete\(\w+\)/, ""]],
  },
  "disk-removal": {
    caughtBy: /^hosts: .* belongs to no guest/,
    edits: [[WORKER, /\.\.\.removingDisks\(instance\d*, instance\d*\.disks, \{ ignoreFailures \}\),/, ""]],
  },
  /** Erasing a machine before it is offered again. */
  cleaning: {
    caughtBy: /^machines: .* is available/,
    edits: [[WORKER, /(automated_clean: [\w.]+\([\w.]+\(\), )true/, "$1false"]],
  },
};
