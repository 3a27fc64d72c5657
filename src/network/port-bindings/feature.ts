import { empty, json } from "../../http/route.ts";
import type { Feature } from "../conventions/definition.ts";
import {
  activateBinding,
  bindingsOfPorts,
  createBinding,
  deleteBinding,
  listBindings,
  showBinding,
  updateBinding,
} from "./rules.ts";

const ALL = "/ports/:parent/bindings";
const ONE = `${ALL}/:id`;

export const portBindingFeature: Feature = {
  extensions: { "binding-extended": "Port Bindings Extended" },
  additions: [bindingsOfPorts],
  routes: [
    {
      method: "GET",
      path: ALL,
      policy: "get_port_binding",
      handle: async (session) => json({ bindings: await listBindings(session) }),
    },
    {
      method: "POST",
      path: ALL,
      policy: "create_port_binding",
      handle: async (session) => json({ binding: await createBinding(session) }, 201),
    },
    {
      method: "GET",
      path: ONE,
      policy: "get_port_binding",
      handle: async (session) => json({ binding: await showBinding(session) }),
    },
    {
      method: "PUT",
      path: ONE,
      policy: "update_port:binding:host_id",
      handle: async (session) => json({ binding: await updateBinding(session) }),
    },
    {
      method: "DELETE",
      path: ONE,
      policy: "delete_port_binding",
      handle: (session) => deleteBinding(session).then(() => empty(204)),
    },
    {
      method: "PUT",
      path: `${ONE}/activate`,
      policy: "activate",
      handle: async (session) => json(await activateBinding(session)),
    },
  ],
};
