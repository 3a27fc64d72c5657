import { Server } from "lucide-react";
import type { Section } from "../shell/section.ts";

export const machines: Section = {
  title: "Bare metal",
  links: [{ label: "Machines", to: "/machines", icon: Server }],
  routes: [
    {
      path: "machines",
      lazy: async () => ({ Component: (await import("./section.tsx")).MachinesSection }),
      children: [
        {
          index: true,
          lazy: async () => ({ Component: (await import("./table/machines-page.tsx")).MachinesPage }),
        },
        {
          path: ":ident",
          lazy: async () => ({ Component: (await import("./page/machine-page.tsx")).MachinePage }),
        },
      ],
    },
  ],
};
