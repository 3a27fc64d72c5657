/**
 * Where each box and line goes. The picture is as wide as its page and grows downwards, so text keeps its
 * size however many networks there are: in columns where they fit, and as an indented tree where they do not.
 */
import type { Graph, Kind, Vertex } from "./graph.ts";

export interface Box {
  vertex: Vertex;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Line {
  from: Vertex;
  to: Vertex;
  /** An SVG path. */
  path: string;
  /** It crosses the tree. */
  isCross?: boolean;
}

export interface Layout {
  height: number;
  boxes: Box[];
  lines: Line[];
}

const COLUMN: Record<Kind, number> = { external: 0, router: 1, network: 2, port: 3, more: 3 };
const HEIGHT: Record<Kind, number> = { external: 56, router: 56, network: 56, port: 28, more: 28 };
const NARROWEST_COLUMN = 170;
const WIDEST_COLUMN = 300;
const COLUMN_GAP = 44;
const INDENT = 22;
const ROW_GAP = 8;
const TREE_GAP = 20;
/** Leaves room for the focus ring. */
const MARGIN = 4;
const RAIL_GAP = 7;
const MOST_RAILS = 4;
const BEND = 8;

const middle = (box: Box) => box.y + box.height / 2;
const right = (box: Box) => box.x + box.width;

/** Down from a point, and round a corner into the box's left side. */
const branch = (x: number, y: number, to: Box) =>
  `M${x} ${y}V${middle(to) - BEND}q0 ${BEND} ${BEND} ${BEND}H${to.x}`;

function across(from: Box, to: Box): string {
  const start = `M${right(from)} ${middle(from)}`;
  const trunk = right(from) + COLUMN_GAP / 2;
  const drop = middle(to) - middle(from);
  if (drop === 0) return `${start}H${to.x}`;
  return `${start}H${trunk - BEND}q${BEND} 0 ${BEND} ${BEND}${branch(trunk, middle(from) + BEND, to)}`;
}

function curve(a: Box, b: Box): string {
  const [from, to] = a.x < b.x ? [a, b] : [b, a];
  // Off the middle, where the tree's own lines meet a box.
  const shift = Math.sign(middle(to) - middle(from)) * 14 || 14;
  const [y1, y2] = [middle(from) + shift, middle(to) - shift];
  return `M${right(from)} ${y1}C${to.x} ${y1} ${right(from)} ${y2} ${to.x} ${y2}`;
}

const kindsIn = (vertices: Vertex[]): Kind[] =>
  vertices.flatMap((each) => [each.kind, ...kindsIn(each.children)]);

export function layOut({ roots, crossLinks }: Graph, fullWidth: number): Layout {
  const width = fullWidth - 2 * MARGIN;
  const columns = [...new Set(kindsIn(roots).map((kind) => COLUMN[kind]))].sort();
  const fitted = (width + COLUMN_GAP) / columns.length - COLUMN_GAP;
  const inColumns = fitted >= NARROWEST_COLUMN && width > 2 * WIDEST_COLUMN;
  const columnWidth = Math.floor(Math.min(fitted, WIDEST_COLUMN));
  const rails = Math.min(crossLinks.length, MOST_RAILS);
  const treeRight = MARGIN + width - (rails > 0 ? BEND + rails * RAIL_GAP : 0);

  const boxes = new Map<Vertex, Box>();
  const lines: Line[] = [];
  /** Gives the bottom of all that it placed. */
  function place(vertex: Vertex, depth: number, top: number, parent?: Box): number {
    const height = HEIGHT[vertex.kind];
    const x =
      MARGIN +
      (inColumns ? columns.indexOf(COLUMN[vertex.kind]) * (columnWidth + COLUMN_GAP) : depth * INDENT);
    const y = inColumns && parent?.y === top ? middle(parent) - height / 2 : top;
    const box = { vertex, x, y, height, width: inColumns ? columnWidth : treeRight - x };
    boxes.set(vertex, box);
    if (parent) {
      const path = inColumns
        ? across(parent, box)
        : branch(parent.x + INDENT / 2, parent.y + parent.height, box);
      lines.push({ from: parent.vertex, to: vertex, path });
    }
    let bottom = inColumns ? y - ROW_GAP : y + height;
    for (const child of vertex.children) bottom = place(child, depth + 1, bottom + ROW_GAP, box);
    return Math.max(bottom, y + height);
  }
  const bottom = roots.reduce((above, root) => place(root, 0, above + TREE_GAP), MARGIN - TREE_GAP);

  for (const [at, { router, network }] of crossLinks.entries()) {
    const [from, to] = [boxes.get(router), boxes.get(network)];
    if (!from || !to) continue;
    const rail = treeRight + BEND + (at % MOST_RAILS) * RAIL_GAP;
    const around = `M${treeRight} ${middle(from)}H${rail}V${middle(to)}H${treeRight}`;
    lines.push({ from: router, to: network, path: inColumns ? curve(from, to) : around, isCross: true });
  }
  return { height: bottom + MARGIN, boxes: [...boxes.values()], lines };
}
