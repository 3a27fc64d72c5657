import { Button, type ButtonProps } from "@mantine/core";
import type { ReactNode } from "react";
import { openDialog } from "./dialog-form.tsx";

interface Props extends ButtonProps {
  /** The dialog's. */
  title: string;
  form: ReactNode;
  wide?: boolean;
}

export const DialogButton = ({ title, form, wide, ...rest }: Props) => (
  <Button aria-haspopup="dialog" onClick={() => openDialog(title, form, wide ? "lg" : "md")} {...rest} />
);
