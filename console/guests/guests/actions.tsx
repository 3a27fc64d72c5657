import { Button } from "@mantine/core";
import { ArrowRightLeft, CircleStop, LifeBuoy, Play, Power, RotateCw, Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { api, path } from "../../api/client.ts";
import { useAction } from "../../api/queries.ts";
import { ActionMenu, type MenuAction } from "../../parts/action-menu.tsx";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { openDialog } from "../../parts/dialog-form.tsx";
import { useJobSubmission } from "../jobs/submitting.ts";
import type { Guest } from "../resources.ts";
import { MoveForm } from "./move-form.tsx";
import { hasLostHost } from "./status.tsx";
import { storageOf } from "./storage.ts";

/** On the guest's own page, the usual ones are buttons. */
export function GuestActions({ guest, inHeader }: { guest: Guest; inHeader?: boolean }) {
  const { name, oper_state: isRunning, admin_state: wanted } = guest;
  const address = path`/2/instances/${name}`;
  const submit = useJobSubmission();
  const navigate = useNavigate();
  const start = useAction(() => submit(api.put(`${address}/startup`)));
  const ask = (verb: string, body: string, send: () => Promise<number>) => () =>
    confirmDestroy({ title: `${verb} ${name}?`, body, confirmLabel: verb, action: () => submit(send()) });
  const remove = () =>
    confirmDestroy({
      title: `Delete ${name}?`,
      body: "It is shut down, and its disks and network ports are deleted. This cannot be undone.",
      confirmLabel: "Delete",
      typeToConfirm: name,
      action: () =>
        submit(api.delete(address)).then(() => inHeader && navigate("/guests", { replace: true })),
    });
  const move = (verb: string, way: "migrate" | "failover") => () =>
    openDialog(`${verb} ${name}`, <MoveForm guest={guest} way={way} />);
  const { moves } = storageOf(guest.disk_template);
  const isReachable = !hasLostHost(guest);
  const runs = isReachable && isRunning === true;

  const usual: (MenuAction | false)[] = [
    isReachable &&
      !runs &&
      wanted !== "offline" && { label: "Start", icon: Play, run: () => start.isPending || start.mutate() },
    isReachable &&
      (runs || wanted === "up") && {
        label: "Stop",
        icon: CircleStop,
        run: ask("Stop", "It is asked to shut down, and switched off if it has not within two minutes.", () =>
          api.put(`${address}/shutdown`),
        ),
      },
    runs && moves && { label: "Migrate", icon: ArrowRightLeft, run: move("Migrate", "migrate") },
  ];
  const others: (MenuAction | false)[] = [
    runs && {
      label: "Reboot",
      icon: RotateCw,
      run: ask("Reboot", "It is shut down and started again.", () => api.post(`${address}/reboot`)),
    },
    moves && { label: "Fail over", icon: LifeBuoy, run: move("Fail over", "failover") },
    runs && {
      label: "Power off",
      icon: Power,
      destroys: true,
      run: ask("Power off", "It is switched off at once, and loses what it has not written to disk.", () =>
        api.put(`${address}/shutdown`, { timeout: 0 }),
      ),
    },
    { label: "Delete", icon: Trash2, destroys: true, run: remove },
  ];
  if (!inHeader) return <ActionMenu name={name} actions={[...usual, ...others]} />;
  return (
    <>
      {usual
        .filter((action) => action !== false)
        .map(({ label, icon: Icon, run }) => (
          <Button key={label} variant="default" leftSection={<Icon size={15} />} onClick={run}>
            {label}
          </Button>
        ))}
      <ActionMenu name={name} actions={others} inHeader />
    </>
  );
}
