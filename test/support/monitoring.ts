/** A site whose bridge serves metrics and is a host of the cluster, and readers of metrics and logs. */
import { afterAll, beforeAll } from "vitest";
import { clusterOf } from "./cluster.ts";
import { Site, until } from "./site.ts";

export const HOST = "host-a.example.com";

export class Scrape {
  constructor(text) {
    this.text = text;
    this.samples = [...text.matchAll(/^(\w+)(?:{(.*)})? (\S+)$/gm)].map(([, name, labels = "", value]) => ({
      name,
      labels: Object.fromEntries(
        [...labels.matchAll(/(\w+)="((?:\\.|[^"\\])*)"/g)].map(([, ...pair]) => pair),
      ),
      value: Number(value),
    }));
  }

  /** The samples of the metric that have these labels, among others. */
  all(name, labels = {}) {
    const wanted = Object.entries(labels);
    return this.samples.filter(
      (each) => each.name === name && wanted.every(([label, text]) => each.labels[label] === text),
    );
  }

  sum(name, labels = {}) {
    return this.all(name, labels).reduce((sum, { value }) => sum + value, 0);
  }
}

/** The JSON lines that a process has printed so far. */
export const linesOf = (process) =>
  [...process.output().matchAll(/^{.*}(?=\n)/gm)].map(([line]) => JSON.parse(line));

export class MonitoredSite extends Site {
  cluster = clusterOf(this.rackwire);

  async start(options) {
    await super.start(options);
    await this.bridge.kill("SIGTERM");
    this.plainLog = this.bridge.process.output();
    Object.assign(this.bridge.config, {
      metrics: { listen: "127.0.0.1:0" },
      hypervisor: {
        ...{ name: HOST, address: "127.0.0.1", hypervisors: ["fake"], cpus: 8, memory_mb: 8192 },
        ...{ reserved_memory_mb: 0, os_search_path: [], built_in_oses: ["noop"] },
      },
    });
    await this.bridge.start();
    await until(() => this.cluster.get(`/2/nodes/${HOST}/role`).catch(() => false));
    return this;
  }

  get metricsUrl() {
    return linesOf(this.bridge.process).find(({ message }) => message === "Serving metrics").url;
  }

  async scrape() {
    const { status, text } = await this.rackwire.request("GET", "/metrics");
    if (status !== 200) throw new Error(`GET /metrics: ${status} ${text}`);
    return new Scrape(text);
  }

  async scrapeBridge() {
    return new Scrape(await (await fetch(this.metricsUrl)).text());
  }
}

export function useMonitoredSite(options = undefined) {
  const site = new MonitoredSite();
  beforeAll(() => site.start(options));
  afterAll(() => site.stop());
  return site;
}
