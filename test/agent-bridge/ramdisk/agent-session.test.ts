import { expect, test, vi } from "vitest";
import { AgentClient } from "../../../agent-bridge/ramdisk/agent-client.ts";
import { AgentSession } from "../../../agent-bridge/ramdisk/agent-session.ts";
import { failure, newRun, serve, startSite } from "../provisioning-site.ts";

const TOKEN = "t".repeat(43);
const LIST = "/v1/commands/";

/** An agent whose commands end when they are first polled. `onPost` may answer in its place. */
async function scriptedAgent({ ending = {}, onPost = () => false, unreachableMs = 30_000 } = {}) {
  const { allow } = (await startSite()).parts;
  const server = await serve();
  const commands = [];
  function add(command_name = "execute_clean_step") {
    const command = { id: `c${commands.length}`, command_name, command_status: "RUNNING" };
    commands.push(command);
    server.routes[LIST + command.id] = (response) =>
      response.end(JSON.stringify(Object.assign(command, { command_status: "SUCCEEDED" }, ending)));
    return command;
  }
  let posts = 0;
  server.routes[LIST] = (response, { method }) =>
    method === "GET"
      ? response.end(JSON.stringify({ commands }))
      : onPost(response, ++posts, add) || response.end(JSON.stringify(add()));
  const session = (run = newRun(), url = server.url) =>
    new AgentSession(new AgentClient({ url, token: TOKEN }, allow, run.signal), run, {
      pauseMs: 5,
      unreachableMs,
    });
  const erase = (...where) =>
    session(...where).runOnce("clean.execute_clean_step", "erase", async () => ({ params: {} }));
  return { ...server, commands, add, session, erase, posts: () => posts };
}

test("waits for a command that is running, and checkpoints before it sends its own", async () => {
  const agent = await scriptedAgent();
  agent.add();
  const seen = [];
  await agent.erase(newRun({ checkpoint: async (progress) => seen.push([progress, agent.posts()]) }));
  expect(seen).toEqual([[{ after: "c0" }, 0]]);
  expect(agent.commands.map((command) => command.command_status)).toEqual(["SUCCEEDED", "SUCCEEDED"]);
});

test.each([
  ["its answer is lost", (response, count, add) => count === 1 && add() && response.destroy(), 1],
  ["its request is lost", (response, count) => count === 1 && response.destroy(), 2],
  ["the agent is busy", (response, count) => count === 1 && response.writeHead(409).end(), 2],
  [
    "its request arrives late",
    (response, count, add) => (count === 1 ? response.destroy() : add() && response.writeHead(409).end()),
    2,
  ],
])("runs a command once when %s", async (_name, onPost, posts) => {
  const agent = await scriptedAgent({ onPost });
  await agent.erase();
  expect(agent.commands).toMatchObject([{ command_status: "SUCCEEDED" }]);
  expect(agent.posts()).toBe(posts);
});

test.each([
  ["attaches to the command that it had sent", 2, 0],
  ["sends the command that it had not, although an earlier one has the same name", 1, 1],
])("a resumed run %s", async (_name, present, posts) => {
  const agent = await scriptedAgent();
  for (let count = 0; count < present; count++) agent.add();
  await agent.erase(newRun({ resumed: { after: "c0" } }));
  expect([agent.posts(), agent.commands[1].command_status]).toEqual([posts, "SUCCEEDED"]);
});

test("a resumed run does not repeat a command on an agent that restarted", async () => {
  const agent = await scriptedAgent();
  await expect(agent.erase(newRun({ resumed: { after: "gone" } }))).rejects.toThrow(/restarted/);
  expect(agent.posts()).toBe(0);
});

test("reports the agent's error without the token, the config drive or the image's name", async () => {
  const details = `no disk ${TOKEN} H4sIAAAAsecret /files/0123secret`;
  const ending = { command_status: "FAILED", command_error: { message: "Clean step failed", details } };
  await expect((await scriptedAgent({ ending })).erase()).rejects.toMatchObject(
    failure("failed", /could not erase: Clean step failed: no disk \*\*\* \*\*\* \/files\/\*\*\*\. Check/),
  );
});

test("fails on a rejected token, an address outside the allow-list, and an agent that stays away", async () => {
  const agent = await scriptedAgent({ unreachableMs: 20 });
  agent.routes[LIST] = (response) => response.writeHead(401).end();
  await expect(agent.erase()).rejects.toMatchObject(failure("denied", /rejected its token/));
  await expect(agent.erase(newRun(), agent.url.replace(".0.1", ".0.2"))).rejects.toMatchObject(
    failure("refused", /machine_networks/),
  );
  agent.stop();
  const error = await agent.erase().catch((thrown) => thrown);
  expect(error).toMatchObject(failure("unreachable", /has not answered.*refused the connection/));
  expect(error.message).not.toContain(TOKEN);
});

test("stops polling when it is cancelled", async () => {
  const agent = await scriptedAgent({ ending: { command_status: "RUNNING" } });
  const cancel = new AbortController();
  const erasing = agent.erase(newRun({ signal: cancel.signal }));
  await vi.waitUntil(() => agent.posts() === 1, 10_000);
  cancel.abort();
  await expect(erasing).rejects.toThrow(/abort/);
});

test.for([
  ["is not sent again if its answer is lost and the agent falls silent", true, 1],
  ["is sent again if its request is lost", false, 2],
])("the agent's last command %s", async ([, arrives, posts]) => {
  const agent = await scriptedAgent({
    onPost(response, count) {
      if (arrives || count > 1) agent.routes[`${LIST}probe`] = (probed) => probed.destroy();
      return response.destroy();
    },
  });
  agent.routes[`${LIST}probe`] = (response) => response.writeHead(404).end();
  await agent.session().runLast("system.lockdown", "lock itself down", {});
  expect(agent.posts()).toBe(posts);
});

test("an agent that still answers after its last command has failed", async () => {
  const done = { id: "c0", command_name: "lockdown", command_status: "SUCCEEDED" };
  const agent = await scriptedAgent({
    onPost: (response) => response.end(JSON.stringify(done)),
    unreachableMs: 500,
  });
  agent.routes[`${LIST}probe`] = (response) => response.writeHead(404).end();
  await expect(agent.session().runLast("system.lockdown", "lock itself down", {})).rejects.toThrow(
    "it still answers",
  );
  expect(agent.posts()).toBe(1);
});
