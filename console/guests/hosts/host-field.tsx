import type { SelectProps } from "@mantine/core";
import { Choice } from "../../parts/choice.tsx";
import { useHosts } from "../queries.ts";
import { formatSize } from "../resources.ts";
import { stateOf } from "./state.ts";

interface Props extends Omit<SelectProps, "data" | "onChange"> {
  /** The host that it cannot be. */
  except?: string | null;
  onChange(name: string | null): void;
}

/** With none chosen, the allocator chooses. */
export const HostField = ({ except, ...rest }: Props) => (
  <Choice
    query={useHosts()}
    option={(host) => {
      const { label, takesGuests } = stateOf(host);
      const note = takesGuests ? `${formatSize(host.mfree ?? 0)} free` : label.toLowerCase();
      return (
        host.name !== except && { value: host.name, label: `${host.name} · ${note}`, disabled: !takesGuests }
      );
    }}
    none="There is no host to choose."
    placeholder="The emptiest one"
    clearable
    {...rest}
  />
);
