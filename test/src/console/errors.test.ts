import { expect, it } from "vitest";
import { errorFrom } from "../../../console/api/errors.ts";
import { apis } from "../../../src/apis.ts";
import { invalid } from "../../../src/errors.ts";

it("the console shows the reason in every API's error, as it was written", () => {
  const reason = `The name '<b>' & "&amp;" is taken.`;
  const shown = apis.map(
    (api) =>
      errorFrom(new Response(null, { status: 400 }), JSON.stringify(api.errorBody(invalid(reason)))).message,
  );
  expect(new Set(shown)).toEqual(new Set([reason]));
});
