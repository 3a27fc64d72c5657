/** The three actions on a router with several gateways. */
import { type Action, extend } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { memberOf, parseAttribute } from "../conventions/input.ts";
import type { Port } from "../ports/store.ts";
import { type Gateway, rewire, settingsFor } from "./gateways.ts";
import { type GatewayInfo, gatewayList } from "./input-schema.ts";
import { routerCollection } from "./rules.ts";
import type { Router } from "./store.ts";
import { wiringOf } from "./wiring.ts";

const isOn = (port: Port, info: GatewayInfo) => port.network_id === info.network_id;

const holdsAddressOf = (port: Port, info: GatewayInfo) =>
  isOn(port, info) &&
  port.fixed_ips.some((held) => info.external_fixed_ips?.some((ip) => ip.ip_address === held.ip_address));

const added = (_: Router, ports: Port[], infos: GatewayInfo[]): Gateway[] => [
  ...ports.map((port) => ({ port })),
  ...infos.map((info) => ({ info })),
];

/** A port stays with the entry that names its address, or else with any on its network. */
function replaced(_: Router, ports: Port[], infos: GatewayInfo[]): Gateway[] {
  const free = new Set(ports);
  const claim = (info: GatewayInfo, fits: typeof isOn) => {
    const port = [...free].find((each) => fits(each, info));
    if (port) free.delete(port);
    return port;
  };
  const exact = infos.map((info) => claim(info, holdsAddressOf));
  return infos.map((info, at) => {
    const port = exact[at] ?? claim(info, isOn);
    return port ? { port, info } : { info };
  });
}

function removed({ uuid }: Router, ports: Port[], infos: GatewayInfo[]): Gateway[] {
  if (ports.length === 0 && infos.length > 0) {
    throw fault(400, "UnableToRemoveGateways", `Unable to remove extra gateways from a router ${uuid}`);
  }
  const going = infos.map((info) => {
    const fits = info.external_fixed_ips?.length ? holdsAddressOf : isOn;
    const [port, another] = ports.filter((each) => fits(each, info));
    if (port && !another) return port;
    throw fault(
      400,
      "UnableToMatchGateways",
      `Unable to match a requested gateway port to existing gateway ports for router ${uuid}`,
    );
  });
  return ports.filter((port) => !going.includes(port)).map((port) => ({ port }));
}

const action = (choose: typeof added): Action<Router> => ({
  async plan(batch, router, body) {
    const { external_gateways: given } = memberOf(body, "router");
    if (given === undefined) return;
    const wiring = await wiringOf(batch.session, router.uuid);
    const wanted = choose(router, wiring.gateways, parseAttribute("external_gateways", gatewayList, given));
    const settings = settingsFor(router, wanted[0]?.info, wanted.length);
    const after = { ...router, ...settings };
    for (const { info } of wanted) {
      for (const name of ["enable_snat", "qos_policy_id"] as const) {
        if (info?.[name] === undefined || info[name] === after[name]) continue;
        throw badRequest("router", `All of a router's gateways have the ${name} of its first`);
      }
    }
    await rewire(batch, router, wiring, wanted);
    await batch.update(routerCollection, router, settings);
    batch.touch(routerCollection, [router.uuid]);
  },
});

export const severalGateways = extend(routerCollection, {
  actions: {
    add_external_gateways: action(added),
    update_external_gateways: action(replaced),
    remove_external_gateways: action(removed),
  },
});
