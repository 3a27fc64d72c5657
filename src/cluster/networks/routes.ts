import type { Call, Route } from "../../http/route.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { connectNetwork, disconnectNetwork } from "./connections.ts";
import { addNetwork, modifyNetwork, removeNetwork, renameNetwork } from "./opcodes.ts";

const fixed = (call: Call) => ({ network_name: call.param("name") });

export const networkRoutes: Route[] = [
  opcodeRoute("POST", "/2/networks", addNetwork, { renamed: { name: "network_name" } }),
  opcodeRoute("DELETE", "/2/networks/:name", removeNetwork, { fixed }),
  opcodeRoute("PUT", "/2/networks/:name/modify", modifyNetwork, { fixed }),
  opcodeRoute("PUT", "/2/networks/:name/rename", renameNetwork, { fixed }),
  opcodeRoute("PUT", "/2/networks/:name/connect", connectNetwork, { fixed }),
  opcodeRoute("PUT", "/2/networks/:name/disconnect", disconnectNetwork, { fixed }),
];
