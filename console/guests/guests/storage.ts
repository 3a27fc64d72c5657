/** Ganeti's disk templates, in words. */
const TEMPLATES = new Map(
  Object.entries({
    file: { label: "A file on its host", moves: false },
    plain: { label: "LVM on its host", moves: false },
    sharedfile: { label: "A file on shared storage", moves: true },
    drbd: { label: "Mirrored on two hosts (DRBD)", moves: true },
    diskless: { label: "No disk", moves: true },
  }),
);

export const storageOf = (template: string) => TEMPLATES.get(template) ?? { label: template, moves: true };
