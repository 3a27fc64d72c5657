import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./shell/theme.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { router } from "./shell/router.tsx";
import { nonceCreatedStyles, styleNonce } from "./shell/style-nonce.ts";
import { cssVariables, theme } from "./shell/theme.ts";

nonceCreatedStyles();
const root = document.getElementById("root");
if (root)
  createRoot(root).render(
    <MantineProvider
      theme={theme}
      cssVariablesResolver={cssVariables}
      defaultColorScheme="auto"
      getStyleNonce={() => styleNonce}
    >
      <Notifications limit={4} />
      <RouterProvider router={router} />
    </MantineProvider>,
  );
