import type { Route } from "../../http/route.ts";
import { nameInPath } from "../conventions/arguments.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { connectNetwork, disconnectNetwork } from "./connections.ts";
import { addNetwork, modifyNetwork, removeNetwork, renameNetwork } from "./opcodes.ts";

const fixed = { network_name: nameInPath };

export const networkRoutes: Route[] = [
  opcodeRoute("POST", "/2/networks", addNetwork, {
    summary: "Create a network",
    renamed: { name: "network_name" },
  }),
  opcodeRoute("DELETE", "/2/networks/:name", removeNetwork, { summary: "Delete a network", fixed }),
  opcodeRoute("PUT", "/2/networks/:name/modify", modifyNetwork, { summary: "Modify a network", fixed }),
  opcodeRoute("PUT", "/2/networks/:name/rename", renameNetwork, { summary: "Rename a network", fixed }),
  opcodeRoute("PUT", "/2/networks/:name/connect", connectNetwork, { summary: "Connect a network", fixed }),
  opcodeRoute("PUT", "/2/networks/:name/disconnect", disconnectNetwork, {
    summary: "Disconnect a network",
    fixed,
  }),
];
