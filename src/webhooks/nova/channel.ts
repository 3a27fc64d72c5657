/** Stands in for the Nova notifiers of Neutron and Ironic. */
import { readVifs } from "../../network/interface.ts";
import { type Channel, GAP_TYPE, messageId, TEST_TYPE } from "../channel.ts";
import { tellNova } from "./client.ts";
import { externalEvents, NOVA_TYPES, portsToLookUp } from "./external-events.ts";

export const novaChannel: Channel = {
  types: () => NOVA_TYPES,
  // Nova gives a port five minutes to be plugged.
  longestWaitMs: 30_000,

  async messages(line, events) {
    const vifs = await readVifs(line.context.db, events.flatMap(portsToLookUp));
    return events.flatMap((event) => {
      const external = externalEvents(event, (id) => vifs.get(id)?.port);
      if (external.length === 0) return [];
      const send = () => tellNova(line, external, event.request_id);
      return { id: messageId(line.webhook, event.id), type: event.type, eventId: event.id, send };
    });
  },

  /** Nova checks the caller's rights first, so to be told that a made-up server is unknown proves the whole way. */
  test(line) {
    const server_uuid = crypto.randomUUID();
    return {
      id: messageId(line.webhook, `test_${server_uuid}`),
      type: TEST_TYPE,
      eventId: null,
      async send() {
        const result = await tellNova(
          line,
          [{ name: "network-changed", server_uuid }],
          line.context.requestId,
        );
        if (result.outcome === "failed" || result.status === 400) return { ...result, outcome: "failed" };
        return { ...result, outcome: "delivered", detail: "Nova takes events from the webhook's user." };
      },
    };
  },

  gap: (line, after, through) => ({
    id: messageId(line.webhook, `gap_${after}_${through}`),
    type: GAP_TYPE,
    eventId: null,
    send: async () => ({
      outcome: "dropped",
      status: null,
      detail: `The events past ${after}, up to ${through}, aged out before Nova was told of them.`,
    }),
  }),
};
