import { expect, test } from "vitest";
import { nextState, STATES, targetOf } from "../../../../src/baremetal/provision/state-machine.ts";

/** Ironic 2026.2's transitions, by event. Every other pair of state and event must have none. */
const UPSTREAM = {
  abort: [
    "clean hold > clean failed",
    "clean wait > clean failed",
    "deploy hold > deploy failed",
    "inspect wait > inspect failed",
    "rescue wait > rescue failed",
    "service failed > active",
    "service hold > service failed",
    "service wait > service failed",
    "wait call-back > deploy failed",
  ],
  adopt: ["adopt failed > adopting", "manageable > adopting"],
  clean: ["deleting > cleaning", "manageable > cleaning"],
  delete: [
    "active > deleting",
    "deploy failed > deleting",
    "error > deleting",
    "rescue > deleting",
    "rescue failed > deleting",
    "rescue wait > deleting",
    "service failed > deleting",
    "service wait > deleting",
    "unrescue failed > deleting",
    "wait call-back > deleting",
  ],
  deploy: ["available > deploying", "deploy failed > deploying"],
  done: [
    "adopting > active",
    "cleaning > available",
    "deploying > active",
    "inspect wait > manageable",
    "inspecting > manageable",
    "rescuing > rescue",
    "servicing > active",
    "unrescuing > active",
    "verifying > manageable",
  ],
  fail: [
    "adopting > adopt failed",
    "clean wait > clean failed",
    "cleaning > clean failed",
    "deleting > error",
    "deploying > deploy failed",
    "inspect wait > inspect failed",
    "inspecting > inspect failed",
    "rescue wait > rescue failed",
    "rescuing > rescue failed",
    "service hold > service failed",
    "service wait > service failed",
    "servicing > service failed",
    "unrescuing > unrescue failed",
    "verifying > enroll",
    "wait call-back > deploy failed",
  ],
  hold: [
    "clean wait > clean hold",
    "cleaning > clean hold",
    "deploying > deploy hold",
    "service failed > service hold",
    "service wait > service hold",
    "servicing > service hold",
    "wait call-back > deploy hold",
  ],
  inspect: ["inspect failed > inspecting", "manageable > inspecting"],
  manage: [
    "adopt failed > manageable",
    "available > manageable",
    "clean failed > manageable",
    "cleaning > manageable",
    "enroll > verifying",
    "inspect failed > manageable",
  ],
  provide: ["manageable > cleaning"],
  rebuild: ["active > deploying", "deploy failed > deploying", "error > deploying"],
  rescue: [
    "active > rescuing",
    "rescue > rescuing",
    "rescue failed > rescuing",
    "service failed > rescuing",
    "unrescue failed > rescuing",
  ],
  resume: [
    "clean wait > cleaning",
    "inspect wait > inspecting",
    "rescue wait > rescuing",
    "service wait > servicing",
    "wait call-back > deploying",
  ],
  service: ["active > servicing", "service failed > servicing", "service hold > servicing"],
  unhold: ["clean hold > clean wait", "deploy hold > wait call-back", "service hold > service wait"],
  unrescue: ["rescue > unrescuing", "rescue failed > unrescuing", "unrescue failed > unrescuing"],
  wait: [
    "cleaning > clean wait",
    "deploying > wait call-back",
    "inspecting > inspect wait",
    "rescuing > rescue wait",
    "service failed > service wait",
    "servicing > service wait",
  ],
};

test.each(Object.entries(UPSTREAM))("%s moves exactly the states that it moves upstream", (event, moves) => {
  const ours = STATES.filter((state) => nextState(state, event)).map(
    (state) => `${state} > ${nextState(state, event)}`,
  );
  expect(ours.sort()).toEqual(moves);
});

test("the states are upstream's, and only the stable ones have no target", () => {
  const named = Object.values(UPSTREAM).flatMap((moves) => moves.flatMap((move) => move.split(" > ")));
  expect(new Set(STATES)).toEqual(new Set(named));
  const stable = STATES.filter((state) => targetOf(state) === null);
  expect(stable.sort()).toEqual(["active", "available", "enroll", "error", "manageable", "rescue"]);
});
