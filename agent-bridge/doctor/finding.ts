/** What one check found. `--json` prints these as they are, so the fields and the checks' names are released. */
export interface Finding {
  check: string;
  /** `warn` is for what only some work needs. */
  status: "ok" | "warn" | "fail" | "skip";
  message: string;
  mend: string | null;
}

export function findings(check: string) {
  const withMend =
    (status: "warn" | "fail") =>
    (message: string, mend: string): Finding => ({ check, status, message, mend });
  return {
    ok: (message: string): Finding => ({ check, status: "ok", message, mend: null }),
    skip: (message: string): Finding => ({ check, status: "skip", message, mend: null }),
    warn: withMend("warn"),
    fail: withMend("fail"),
  };
}
