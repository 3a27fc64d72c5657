/** Turns entries of the change log into the events that one caller may see. */
import { baremetalEvents } from "../baremetal/interface.ts";
import type { Audience, Viewer } from "../changelog/audience.ts";
import { clusterEvents } from "../cluster/interface.ts";
import type { Context } from "../context.ts";
import type { Caller } from "../identity/authenticate.ts";
import { identityEvents } from "../identity/interface.ts";
import { textOrNull } from "../json.ts";
import { networkEvents } from "../network/interface.ts";
import { Access, type Policed } from "../policy/access.ts";
import { currentOverrides } from "../policy/overrides.ts";
import { describe } from "./describing.ts";
import type { Event } from "./event-schema.ts";
import type { Row } from "./scanning.ts";

/** The rest are Rackwire's own: bridges, settings, policy, refusals. */
const ownEvents: Audience = {
  claims: () => true,
  open({ access, caller }) {
    const isWide = access.allows("rackwire:changes:get");
    return {
      isWide,
      view({ type, projects, payload }) {
        const isOwnWebhook =
          type.startsWith("rackwire.webhook.") &&
          projects[0] === caller.projectId &&
          access.allows("rackwire:webhook:get", { project_id: caller.projectId });
        return isWide || isOwnWebhook ? payload : undefined;
      },
    };
  },
};

const AUDIENCES = [baremetalEvents, networkEvents, clusterEvents, identityEvents, ownEvents];

export interface Reader {
  viewer: Viewer;
  /** The one project whose entries it can see, null for none, or undefined if it is not so confined. */
  within: string | null | undefined;
  /** The one user whose name it may know, or undefined if it may know them all. */
  namesOnly: string | undefined;
  eventOf(row: Row): Event | undefined;
}

async function viewerOf(
  context: Context,
  apis: Policed[],
  credentials: Caller["credentials"],
): Promise<Viewer> {
  const overrides = await currentOverrides.get(context.db);
  const known = credentials === "unrestricted" ? {} : credentials;
  return {
    ...context,
    caller: { userId: textOrNull(known.user_id) ?? "", projectId: textOrNull(known.project_id), credentials },
    access: {
      allows(name, target) {
        const api = apis.find(({ rules }) => rules.has(name));
        if (!api) throw new Error(`There is no policy rule ${name}`);
        return new Access(api, overrides, credentials).allows(name, target);
      },
    },
  };
}

/** It keeps the policy that is in force now, so make a new one every few seconds. */
export async function readerFor(
  context: Context,
  apis: Policed[],
  credentials: Caller["credentials"],
): Promise<Reader> {
  const viewer = await viewerOf(context, apis, credentials);
  const viewpoints = await Promise.all(AUDIENCES.map((audience) => audience.open(viewer)));
  const knowsUsers = viewer.access.allows("identity:list_users");
  return {
    viewer,
    within: viewpoints.some(({ isWide }) => isWide) ? undefined : viewer.caller.projectId,
    namesOnly: knowsUsers ? undefined : viewer.caller.userId,
    eventOf(row) {
      const payload = viewpoints[AUDIENCES.findIndex(({ claims }) => claims(row.type))]?.view(row);
      if (!payload) return undefined;
      const { name, summary, level } = describe({ ...row, payload });
      return {
        id: row.sequence,
        type: row.type,
        time: new Date(row.createdAt).toISOString(),
        resource_id: row.resourceId,
        resource_name: name,
        // Whoever may not see where a port is bound may not learn it from here.
        related_id:
          payload === row.payload || JSON.stringify(payload).includes(`"${row.relatedId}"`)
            ? row.relatedId
            : null,
        projects: row.projects.filter((project) => project !== null),
        actor: row.actor,
        actor_name: knowsUsers || row.actor === viewer.caller.userId ? row.actorName : null,
        request_id: row.requestId,
        summary,
        level,
        payload,
      };
    },
  };
}
