/** What the rest of Rackwire may use of identity, besides `authenticate.ts`. */

export { identityEvents, nameOfUser } from "./events.ts";
export { keystoneImporter } from "./importing/importer.ts";
export type { KeystoneVariables } from "./outside/settings.ts";
export { sourceOf } from "./sign-in/source.ts";
export { projectReaders, SYSTEM_READER } from "./standing-readers.ts";
export { pruneRevocations } from "./tokens/revocation.ts";
