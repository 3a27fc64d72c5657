import { ArrowRightLeft, CircleCheck, CirclePause, CircleSlash } from "lucide-react";
import { useNavigate } from "react-router";
import { api, path } from "../../api/client.ts";
import { useAction } from "../../api/queries.ts";
import { ActionMenu } from "../../parts/action-menu.tsx";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { useJobSubmission } from "../jobs/submitting.ts";
import type { Host } from "../resources.ts";

export function HostActions({ host: { name, offline, drained, pinst_cnt } }: { host: Host }) {
  const submit = useJobSubmission();
  const navigate = useNavigate();
  const modify = (changes: object) => submit(api.post(path`/2/nodes/${name}/modify`, changes));
  const { mutate } = useAction(modify);
  const evacuate = () =>
    confirmDestroy({
      title: `Move every guest off ${name}?`,
      body: "Running guests are migrated, and the others failed over. If one cannot be placed, none moves. Drain the host first, or it may be given new ones.",
      confirmLabel: "Move them",
      action: () =>
        submit(api.post(path`/2/nodes/${name}/evacuate`, { mode: "primary-only" })).then((id) =>
          navigate(path`/jobs/${id}`),
        ),
    });
  const markOffline = () =>
    confirmDestroy({
      title: `Mark ${name} offline?`,
      body: "This is for a host that has failed. Jobs that wait for it fail, and nothing is started on it. Its guests stay until they are failed over.",
      confirmLabel: "Mark offline",
      action: () => modify({ offline: true }),
    });
  return (
    <ActionMenu
      name={name}
      actions={[
        (offline || drained) && {
          label: "Return to service",
          icon: CircleCheck,
          run: () => mutate(offline ? { offline: false } : { drained: false }),
        },
        !offline &&
          !drained && {
            label: "Drain: take no new guests",
            icon: CirclePause,
            run: () => mutate({ drained: true }),
          },
        pinst_cnt > 0 && { label: "Move its guests off", icon: ArrowRightLeft, run: evacuate },
        !offline && { label: "Mark offline", icon: CircleSlash, destroys: true, run: markOffline },
      ]}
    />
  );
}
