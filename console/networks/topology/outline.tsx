/** The picture as nested lists, which says in words what the lines do. */

import { Absent } from "../../parts/cells.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { type Graph, keyOf, type Vertex } from "./graph.ts";
import { detailsOf, KINDS, labelOf } from "./kinds.ts";

const VertexLink = ({ vertex }: { vertex: Vertex }) => (
  <PageLink to={KINDS[vertex.kind].page(vertex.id)}>{labelOf(vertex)}</PageLink>
);

function Item({ vertex, graph }: { vertex: Vertex; graph: Graph }) {
  const others = graph.crossLinks.flatMap(({ router, network }) =>
    router === vertex ? network : network === vertex ? router : [],
  );
  const { icon: Icon, tone } = KINDS[vertex.kind];
  return (
    <li>
      <Icon size={15} data-tone={tone} />
      <VertexLink vertex={vertex} /> <Absent>{detailsOf(vertex)}</Absent>
      {others.length + vertex.children.length > 0 && (
        <ul>
          {[...new Set(others)].map((other) => (
            <li key={keyOf(other)}>
              Also joined to <VertexLink vertex={other} />
            </li>
          ))}
          {vertex.children.map((child) => (
            <Item key={keyOf(child)} vertex={child} graph={graph} />
          ))}
        </ul>
      )}
    </li>
  );
}

export const Outline = ({ graph }: { graph: Graph }) => (
  <ul className="topology-outline" aria-label="Topology">
    {graph.roots.map((root) => (
      <Item key={keyOf(root)} vertex={root} graph={graph} />
    ))}
  </ul>
);
