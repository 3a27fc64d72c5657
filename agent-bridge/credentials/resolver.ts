import type { Bmc } from "../../src/bridges/protocol/commands.ts";
import { ConfigError } from "../config-file.ts";
import { refused } from "../handler.ts";
import { type Credentials, readPassword } from "./config.ts";

/**
 * Fills in the account of a BMC that names a credential. The name stays, so that the allow-list checks each
 * address that is dialled against the credential's networks. The file is read each time, so it can be rotated.
 */
export const credentialResolver =
  (credentials: Credentials = {}) =>
  async <Given extends Bmc>(bmc: Given): Promise<Given> => {
    const name = bmc.credential;
    if (name === undefined) return bmc;
    const held = Object.hasOwn(credentials, name) ? credentials[name] : undefined;
    if (!held) {
      throw refused(
        `This bridge holds no credential named ${name}. Correct the node's ${bmc.protocol}_credential, or add it to the bridge's config.`,
      );
    }
    const username = held.username ?? bmc.username;
    if (username === undefined || username !== (bmc.username ?? username)) {
      throw refused(
        `The credential ${name} ${username ? "is for another user. Remove" : "names no user. Set"} the node's ${bmc.protocol}_username.`,
      );
    }
    try {
      return { ...bmc, username, password: readPassword(held.password_file) };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      throw refused(`The bridge's credentials.${name}.password_file ${error.message}. Check it.`);
    }
  };
