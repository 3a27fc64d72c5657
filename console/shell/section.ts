import type { LucideIcon } from "lucide-react";
import type { RouteObject } from "react-router";

export interface NavigationLink {
  label: string;
  /** Below `/console`, as in `/machines`. */
  to: string;
  icon: LucideIcon;
}

/** A part of the console: its group in the navigation, and its pages. */
export interface Section {
  title?: string;
  links: NavigationLink[];
  routes: RouteObject[];
  /** In a project's scope its links are hidden, and its pages offer to change the scope. */
  systemOnly?: boolean;
}
