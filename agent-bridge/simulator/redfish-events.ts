/** Event subscriptions. The only event is the test event, which goes to those on loopback. */
import * as v from "valibot";
import { callLoopback } from "./loopback-client.ts";
import { link, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, DONE, type Endpoints, listed, taking } from "./redfish-endpoint.ts";

const SUBSCRIPTIONS_PATH = `${RedfishPath.eventService}/Subscriptions`;
const TEST_PATH = `${RedfishPath.eventService}/Actions/EventService.SubmitTestEvent`;
const DELIVERY_LIMIT_MS = 5_000;
const EVENT_TYPES = ["Alert", "StatusChange"];

const subscription = v.strictObject({
  Destination: v.pipe(v.string(), v.url()),
  Protocol: v.literal("Redfish"),
  Context: v.optional(v.string(), ""),
  EventTypes: v.optional(v.array(v.picklist(EVENT_TYPES))),
  HttpHeaders: v.optional(v.array(v.record(v.string(), v.string()))),
});

export function eventEndpoints({ state }: Bmc): Endpoints {
  const document = (id: string) => ({
    ...resource(`${SUBSCRIPTIONS_PATH}/${id}`, "EventDestination", "v1_7_0", "Subscription"),
    ...state.subscriptions[id],
    HttpHeaders: [],
  });
  const remove = (id: string) => {
    delete state.subscriptions[id];
    return DONE;
  };
  const members = Object.keys(state.subscriptions).map((id) => [
    id,
    { GET: () => document(id), DELETE: () => remove(id) },
  ]);
  const POST = taking(subscription, (body) => {
    const id = `${++state.lastId}`;
    state.subscriptions[id] = body;
    return { status: 201, headers: { Location: `${SUBSCRIPTIONS_PATH}/${id}` }, body: document(id) };
  });
  return {
    [RedfishPath.eventService]: {
      GET: () => ({
        ...resource(RedfishPath.eventService, "EventService", "v1_5_0", "Event Service"),
        ServiceEnabled: true,
        EventTypesForSubscription: EVENT_TYPES,
        Subscriptions: link(SUBSCRIPTIONS_PATH),
        Actions: { "#EventService.SubmitTestEvent": { target: TEST_PATH } },
      }),
    },
    [TEST_PATH]: {
      POST: taking(v.looseObject({ MessageId: v.string() }), async (event) => {
        for (const { Destination, Context } of Object.values(state.subscriptions)) {
          const body = JSON.stringify({ Context, Events: [event] });
          const signal = AbortSignal.timeout(DELIVERY_LIMIT_MS);
          await callLoopback(String(Destination), { method: "POST", body, signal }).catch(() => {});
        }
      }),
    },
    ...listed(SUBSCRIPTIONS_PATH, "EventDestination", Object.fromEntries(members), { POST }),
  };
}
