import { ActionIcon, Code, Group, Text, Tooltip } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";

interface Props {
  text: string;
  /** What it is, as in "Copy UUID". */
  label?: string;
  /** A box of its own, for a command or a secret. */
  block?: boolean;
}

export function Copyable({ text, label = "to the clipboard", block }: Props) {
  const shown = useRef<HTMLParagraphElement>(null);
  const [copied, setCopied] = useState(false);
  const { start } = useTimeout(() => setCopied(false), 1500);

  async function copy() {
    // Plain HTTP has no clipboard API.
    const written = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    if (!written && shown.current) getSelection()?.selectAllChildren(shown.current);
    setCopied(written || document.execCommand("copy"));
    start();
  }

  return (
    <Group
      component="span"
      gap={4}
      wrap="nowrap"
      align={block ? "flex-start" : "center"}
      display={block ? "flex" : "inline-flex"}
      maw="100%"
    >
      {block ? (
        <Code ref={shown} flex={1} p="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {text}
        </Code>
      ) : (
        <Text ref={shown} span ff="monospace" size="xs" style={{ overflowWrap: "anywhere" }}>
          {text}
        </Text>
      )}
      <Tooltip label={copied ? "Copied" : "Copy"}>
        <ActionIcon
          variant="subtle"
          color="gray"
          size={block ? "md" : "sm"}
          aria-label={`Copy ${label}`}
          onClick={copy}
        >
          {copied ? <Check size={14} /> : <Copy size={14} />}
        </ActionIcon>
      </Tooltip>
    </Group>
  );
}
