import { NO_EFFECT_HEADER } from "../bridges/protocol/retry-after.ts";
import { ApiError } from "../errors.ts";

/** For a request that is turned away before it has done anything. Any allowance has room again in a second. */
export const shed = (status: 429 | 503, why: string): ApiError =>
  new ApiError(status, `${why} The request has had no effect. Try again.`, {
    "Retry-After": status === 429 ? "1" : "2",
    [NO_EFFECT_HEADER]: "true",
  });
