import type { UseFormReturnType } from "@mantine/form";
import { hasStatus, messageOf } from "../../api/errors.ts";
import type { Enrolment } from "./enrolment.ts";
import { focusFirstError } from "./form-buttons.tsx";

/** The API's errors name a field only in their text. The first patterns are of those that quote a value. */
const BLAME: [RegExp, keyof Enrolment][] = [
  [/^(A node with name|Invalid name|The word ".*" is reserved)/, "name"],
  [/^A port with/, "macs"],
  [/conductor.group/, "group"],
  [/resource_class/, "resourceClass"],
  [/\bowner\b/, "owner"],
];

/** Puts a refusal beside the field that it is about. Throws any other error again. */
export function blameField(form: UseFormReturnType<Enrolment>, error: unknown): undefined {
  const message = messageOf(error);
  const field = hasStatus(error, 400, 409) && BLAME.find(([pattern]) => pattern.test(message))?.[1];
  if (!field) throw error;
  form.setFieldError(field, message);
  focusFirstError();
}
