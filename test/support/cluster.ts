/** A client for the cluster API of a running Rackwire. */
const ENDED = ["success", "error", "canceled"];

/** Ganeti gives these two refusals a 5xx status, so Rackwire does. */
export const isGanetiRefusal = (status, body) =>
  (status === 501 && /^Method \w+ is unsupported/.test(body?.message)) ||
  (status === 503 && body?.message === "Instance console unavailable");

/** The body that creates a diskless instance with no NIC. */
export const creation = (name, more = {}) => ({
  __version__: 1,
  mode: "create",
  instance_name: name,
  os_type: "noop",
  disk_template: "diskless",
  disks: [],
  nics: [],
  ...more,
});

export function clusterOf(rackwire) {
  const get = (path) => rackwire.ok("GET", path);

  async function ended(id) {
    for (let waitMs = 2; ; waitMs = Math.min(waitMs * 2, 100)) {
      const job = await get(`/2/jobs/${id}`);
      if (ENDED.includes(job.status)) return job;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
  }

  /** Submits a job, and gives it once it has ended. */
  const job = async (method, path, body = undefined) => ended(await rackwire.ok(method, path, body));

  /** The result of a job that must succeed. */
  async function run(method, path, body = undefined) {
    const { status, opresult } = await job(method, path, body);
    if (status !== "success") throw new Error(`${method} ${path}: ${JSON.stringify(opresult)}`);
    return opresult[0];
  }

  /** The error of a job that must fail: its class, message and code. */
  async function failure(method, path, body = undefined) {
    const { status, opresult } = await job(method, path, body);
    if (status !== "error") throw new Error(`${method} ${path} ended as ${status}`);
    const [errorClass, [message, code]] = opresult[0];
    return { errorClass, message, code };
  }

  /** Gives the names of its nodes. */
  const create = (name, more = {}) => run("POST", "/2/instances", creation(name, more));

  return { get, ended, job, run, failure, create };
}
