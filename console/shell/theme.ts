import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const close = { closeButtonProps: { "aria-label": "Close" } };

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 8, dark: 8 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily:
    '"Inter Variable", system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif',
  headings: {
    fontWeight: "650",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9rem" } },
  },
  colors: {
    dark: [
      "#dfe3ec",
      "#bcc2d0",
      "#9ba3b5",
      "#6b7488",
      "#343b4a",
      "#2a303d",
      "#212632",
      "#191d26",
      "#12151c",
      "#0c0e13",
    ],
  },
  components: {
    Modal: {
      defaultProps: { ...close, overlayProps: { backgroundOpacity: 0.5 } },
      styles: { title: { fontWeight: 650 } },
    },
    Drawer: { defaultProps: { ...close, position: "right" }, styles: { title: { fontWeight: 650 } } },
    Notification: { defaultProps: { ...close, withBorder: true } },
    Card: { defaultProps: { withBorder: true } },
    Tooltip: { defaultProps: { events: { hover: true, focus: true, touch: false } } },
    // Its placeholder is a child that a menu may not have.
    Menu: { defaultProps: { withInitialFocusPlaceholder: false, shadow: "md", position: "bottom-end" } },
  },
});

/** Mantine's own shades of these fall short of WCAG's contrast of 4.5. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: { "--mantine-color-red-filled": "#c92a2a", "--mantine-color-red-filled-hover": "#b02525" },
  light: {
    "--mantine-color-text": "#1a1f2b",
    "--mantine-color-dimmed": "#5c6575",
    "--mantine-color-placeholder": "#6b7484",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-red-text": "#c92a2a",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-filled-hover": "#b02525",
    "--mantine-color-red-light-color": "#a61e1e",
  },
  dark: {
    "--mantine-color-dimmed": "#9ba3b5",
    "--mantine-color-placeholder": "#8b94a7",
    "--mantine-color-error": "#ff8787",
    "--mantine-color-anchor": "#91a7ff",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-filled-hover": "#b02525",
  },
});
