/** The hosts have the record's guests and disks, and no others. */
import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

const MIB = 2 ** 20;

/** A host may remove it at any time. */
function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    return [];
  }
}

function readDisk(file) {
  const descriptor = openSync(file);
  const start = Buffer.alloc(64);
  readSync(descriptor, start);
  const size = fstatSync(descriptor).size / MIB;
  closeSync(descriptor);
  return { file, size, stamp: start.toString().replaceAll("\0", "") };
}

/** It never yields to the tunnels, so no command is sent between the looks at two hosts. */
export function seeHosts({ hosts, storage }) {
  const within = (...path) => unlessGone(() => readdirSync(join(storage, ...path)));
  return {
    guests: hosts.flatMap(({ name, folder }) =>
      unlessGone(() => JSON.parse(readFileSync(join(folder, "fake-guests.json"), "utf8"))).map((guest) => ({
        ...guest,
        host: name,
      })),
    ),
    disks: within().flatMap((place) =>
      within(place).flatMap((folder) =>
        within(place, folder).flatMap((name) =>
          unlessGone(() => ({ place, folder, ...readDisk(join(storage, place, folder, name)) })),
        ),
      ),
    ),
  };
}

export function* guestProblems(guest, { guests, disks }, mayHaveFallen = false) {
  const { uuid, name, pnode } = guest;
  const copies = guests.filter((each) => each.uuid === uuid).map(({ host, state }) => `${state} on ${host}`);
  const wanted = guest.admin_state === "up" ? [`running on ${pnode}`] : [];
  if (!isDeepStrictEqual(copies, wanted) && !(mayHaveFallen && copies.length === 0))
    yield `The guest ${name} should be [${wanted}], and is [${copies}].`;

  const place = guest.disk_template === "file" ? pnode : "shared";
  const found = disks
    .filter(({ folder }) => folder === name)
    .map((disk) => `${disk.size} MiB of ${disk.stamp} in ${disk.place}`);
  const own = guest["disk.sizes"].map((size) => `${size} MiB of ${name} in ${place}`);
  if (!isDeepStrictEqual(found, own)) yield `The disks of ${name} should be [${own}], and are [${found}].`;
}

export function* hosts({ record, hosts: seen }) {
  for (const guest of record.guests) {
    yield* guestProblems(guest, seen);
    const ports = record.ports
      .filter(({ device_id }) => device_id === guest.uuid)
      .map((port) => [
        port["binding:host_id"],
        port["binding:profile"],
        port.mac_address,
        port.fixed_ips[0].ip_address,
      ]);
    const nics = guest["nic.macs"].map((mac, at) => [guest.pnode, {}, mac, guest["nic.ips"][at]]);
    if (!isDeepStrictEqual(ports, nics))
      yield `The ports of ${guest.name} should be ${JSON.stringify(nics)}, and are ${JSON.stringify(ports)}.`;
  }
  for (const { uuid, host } of seen.guests)
    if (!record.guests.some((guest) => guest.uuid === uuid)) yield `${host} has the unknown guest ${uuid}.`;
  for (const { folder, file } of seen.disks)
    if (!record.guests.some(({ name }) => name === folder)) yield `The disk ${file} belongs to no guest.`;
}
