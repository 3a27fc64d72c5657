/** A plan's questions to hosts. They are put between two runs of the plan, so that a slow host holds up no other job. */
import type { HostQueryName } from "../../bridges/protocol/commands.ts";
import type { Context } from "../../context.ts";
import { execFailed, OpError } from "../conventions/errors.ts";
import { cannotContact, type HostArgs, lineTo, sendToHost } from "../hosts/calling.ts";
import type { PlanContext } from "./opcode.ts";

const ANSWER_WAIT_MS = 30_000;

interface Question {
  node: string;
  name: HostQueryName;
  args: HostArgs<HostQueryName>;
}

/** Thrown through the plan. */
export class Unanswered extends Error {}

export function asker(answers: Map<string, unknown>, open: Map<string, Question>): PlanContext["ask"] {
  return async (node, name, args) => {
    const key = JSON.stringify([node, name, args]);
    if (!answers.has(key)) {
      open.set(key, { node, name, args });
      throw new Unanswered();
    }
    const answer = answers.get(key);
    if (answer instanceof OpError) throw answer;
    // It was stored under this very question.
    return answer as never;
  };
}

async function answerTo(context: Context, { node: uuid, name, args }: Question): Promise<unknown> {
  const { node, bridge } = await lineTo(context, uuid);
  if (!bridge?.connected) return cannotContact(node);
  const order = { id: crypto.randomUUID(), subject: uuid, waitMs: ANSWER_WAIT_MS };
  const delivery = await sendToHost(context, node, order, name, args);
  if (delivery.status === "done") return delivery.value;
  if (delivery.status === "away") return cannotContact(node);
  const cause = delivery.status === "failed" ? delivery.message : "It did not answer in time.";
  return execFailed(`Node ${node.name}: ${cause}`);
}

export async function putQuestions(
  context: Context,
  open: Map<string, Question>,
  answers: Map<string, unknown>,
): Promise<void> {
  await Promise.all(
    [...open].map(async ([key, question]) => answers.set(key, await answerTo(context, question))),
  );
}
