import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

export const PageLink = ({ to, children }: { to: string; children: ReactNode }) => (
  <Anchor component={Link} to={to} size="sm" fw={500} style={{ overflowWrap: "anywhere" }}>
    {children}
  </Anchor>
);
