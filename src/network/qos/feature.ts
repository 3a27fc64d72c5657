import type { Feature } from "../conventions/definition.ts";
import { networkCollection } from "../networks/rules.ts";
import { portCollection } from "../ports/rules.ts";
import { withQosPolicy } from "./binding.ts";
import { qosOfNetworks } from "./networks.ts";
import { policyCollection } from "./policies.ts";
import { aliasCreationRoutes, ruleCollections } from "./policy-rules.ts";
import { qosOfPorts } from "./ports.ts";
import { resourceRequests } from "./resource-request.ts";
import { ruleTypeRoutes } from "./rule-types.ts";

export const qosFeature: Feature = {
  collections: [policyCollection, ...ruleCollections],
  additions: [
    withQosPolicy(networkCollection, "network"),
    qosOfNetworks,
    withQosPolicy(portCollection, "port"),
    qosOfPorts,
    resourceRequests,
  ],
  routes: [...ruleTypeRoutes, ...aliasCreationRoutes],
  extensions: {
    "port-resource-request": "Port Resource Request",
    "port-resource-request-groups": "Port Resource Request Groups",
    qos: "Quality of Service",
    "qos-bw-limit-direction": "Direction for QoS bandwidth limit rule",
    "qos-bw-minimum-ingress": "Ingress direction for QoS minimum bandwidth rule",
    "qos-default": "QoS default policy",
    "qos-port-network-policy": "QoS port network policy ID",
    "qos-pps": "QoS Packet Rate Limit rule",
    "qos-pps-minimum": "QoS minimum packet rate rule",
    "qos-pps-minimum-rule-alias": "QoS minimum packet rate rule alias API",
    "qos-rule-type-details": "Details of QoS rule types",
    "qos-rule-type-filter": "Allow to filter the list of QoS rule types",
    "qos-rules-alias": "Quality of Service rules alias API",
  },
};
