/** Clients of the cluster API, who race for the hosts' memory and the tenant network's addresses. */
import { closeSync, openSync, writeSync } from "node:fs";
import { clusterOf, creation } from "../../support/cluster.ts";
import { guestProblems, seeHosts } from "../checks/hosts.ts";
import { HOSTS } from "../installation.ts";
import { Violation } from "../tally.ts";

const NO_ROOM = /insufficient_resources|No more IP addresses/;
const MEMORY = { minmem: 256, maxmem: 256 };

class Guest {
  /** As the ledger has it. */
  view;
  readonly #client;
  readonly #name;
  readonly #powerCuts;

  constructor(client) {
    this.#client = client;
    this.#name = client.newName();
    this.#powerCuts = client.run.installation.powerCuts;
  }

  /** Its host may have lost it, and the watcher may not have started it again yet. */
  get #mayHaveFallen() {
    return this.#powerCuts % 2 === 1 || this.#client.run.installation.powerCuts > this.#powerCuts;
  }

  async create(disk_template) {
    const { random, run } = this.#client;
    const pnode = random.pick([undefined, random.pick(HOSTS)]);
    const devices = { disk_template, disks: [{ size: 4 }], nics: [{ network: "tenant" }] };
    const body = creation(this.#name, {
      ...devices,
      beparams: MEMORY,
      ...(pnode ? { pnode } : { iallocator: "hail" }),
    });
    const fields = { disk_template, admin_state: "up", "disk.sizes": [4], ...(pnode && { pnode }) };
    await this.#job("create guest", ["POST", "/2/instances", body], fields);
    if (!this.view) return;
    // As the guest would, it writes its name on its disk.
    for (const { file, stamp } of seeHosts(run.installation).disks.filter(
      ({ folder }) => folder === this.#name,
    )) {
      if (stamp) throw new Violation("unique", `The new disk of ${this.#name} holds the data of ${stamp}.`);
      const descriptor = openSync(file, "r+");
      writeSync(descriptor, this.#name, 0);
      closeSync(descriptor);
    }
    this.#compareWithHosts();
  }

  async change(operation, method, below, body, fields) {
    await this.#job(operation, [method, `/2/instances/${this.#name}${below}`, body], fields);
    this.#compareWithHosts();
  }

  async #job(operation, request, fields) {
    const isExcused = () => this.#mayHaveFallen && operation === "migrate guest";
    const mayBeRefused = { test: (text) => NO_ROOM.test(text) || isExcused() };
    const write = { operation, kind: "guest", name: this.#name, request, fields, mayBeRefused };
    const found = await this.#client.job(write, isExcused);
    if (found) [this.view] = found;
  }

  #compareWithHosts() {
    if (!this.view) return;
    const hosts = seeHosts(this.#client.run.installation);
    const [problem] = guestProblems(this.view, hosts, this.#mayHaveFallen);
    if (problem) throw new Violation("hosts", problem);
  }
}

export async function setUpCluster(client) {
  const templates = ["file", "sharedfile"];
  const ipolicy = { "disk-templates": templates };
  await clusterOf(client.run.installation.rackwire).run("PUT", "/2/modify", {
    enabled_disk_templates: templates,
    ipolicy,
  });
  await new Guest(client).create("sharedfile");
}

function move(guest, random, verb) {
  const pnode = random.pick(HOSTS.filter((host) => host !== guest.view.pnode));
  return guest.change(`${verb} guest`, "PUT", `/${verb}`, { target_node: pnode }, { pnode });
}

const CHANGES = {
  migrate: (guest, random) => move(guest, random, "migrate"),
  failover: (guest, random) => move(guest, random, "failover"),
  async restart(guest) {
    await guest.change("stop guest", "PUT", "/shutdown", {}, { admin_state: "down" });
    await guest.change("start guest", "PUT", "/startup", {}, { admin_state: "up" });
  },
  grow: (guest) =>
    guest.change(
      "grow disk",
      "POST",
      "/disk/0/grow",
      { amount: 4 },
      { "disk.sizes": [guest.view["disk.sizes"][0] + 4] },
    ),
};

export async function useGuest(client) {
  const { random } = client;
  const guest = new Guest(client);
  const template = random.pick(["file", "sharedfile", "sharedfile"]);
  await guest.create(template);
  if (!guest.view) return;
  const possible = template === "file" ? ["restart", "grow"] : ["migrate", ...Object.keys(CHANGES)];
  for (const name of random.some(possible, 3))
    if (guest.view.admin_state === "up") await CHANGES[name](guest, random);
  await guest.change("remove guest", "DELETE", "", {}, null);
}
