import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis, type LucideIcon } from "lucide-react";

export interface MenuAction {
  label: string;
  icon: LucideIcon;
  destroys?: boolean;
  run(): void;
}

interface Props {
  /** What they act on. */
  name: string;
  actions: (MenuAction | false)[];
  /** Beside a page's buttons, not in a table's row. */
  inHeader?: boolean;
}

export function ActionMenu({ name, actions, inHeader }: Props) {
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon
          variant={inHeader ? "default" : "subtle"}
          size={inHeader ? "input-sm" : "md"}
          color="gray"
          aria-label={`Actions for ${name}`}
        >
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown miw={170}>
        {actions
          .filter((action) => action !== false)
          .map(({ label, icon: Icon, destroys, run }) => (
            <Menu.Item
              key={label}
              c={destroys ? "var(--bad)" : undefined}
              leftSection={<Icon size={15} />}
              onClick={run}
            >
              {label}
            </Menu.Item>
          ))}
      </Menu.Dropdown>
    </Menu>
  );
}
