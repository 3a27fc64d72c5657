import { useElementSize } from "@mantine/hooks";
import { memo, useMemo, useState } from "react";
import { Link } from "react-router";
import { type Graph, keyOf } from "./graph.ts";
import { detailsOf, KINDS, labelOf } from "./kinds.ts";
import { type Box, type Line, layOut } from "./layout.ts";

const PADDING = 10;
const ruler = document.createElement("canvas").getContext("2d");

/** SVG has no ellipsis of its own. */
function fit(text: string, room: number, font: string) {
  if (!ruler) return { text, width: room };
  ruler.font = font;
  const letters = [...text];
  let shown = text;
  for (let count = Math.min(letters.length, 80); count > 0 && ruler.measureText(shown).width > room; count--)
    shown = `${letters.slice(0, count - 1).join("")}…`;
  return { text: shown, width: ruler.measureText(shown).width };
}

const Card = memo(
  ({ box, fonts, onLight }: { box: Box; fonts: Fonts; onLight(key: string | null): void }) => {
    const { vertex, x, y, width, height } = box;
    const { icon: Icon, tone, page } = KINDS[vertex.kind];
    const isSmall = vertex.kind === "port" || vertex.kind === "more";
    const left = isSmall ? 30 : 54;
    const room = width - left - PADDING;
    const details = detailsOf(vertex);
    const brief = isSmall
      ? (vertex.addresses[0] ?? "")
      : details || (vertex.kind === "router" ? "no gateway" : "no subnet");
    const detail = fit(brief, isSmall ? room * 0.6 : room, `11.5px ${fonts.mono}`);
    const [size, weight] = isSmall ? [12.5, 400] : [14, 600];
    const name = fit(
      vertex.name,
      isSmall ? room - detail.width - PADDING : room,
      `${weight} ${size}px ${fonts.text}`,
    );
    const light = () => onLight(keyOf(vertex));
    const dim = () => onLight(null);
    const label = [labelOf(vertex), details].filter(Boolean).join(", ");
    return (
      <Link
        to={page(vertex.id)}
        data-tone={tone}
        onMouseEnter={light}
        onFocus={light}
        onMouseLeave={dim}
        onBlur={dim}
      >
        <title>{label}</title>
        <g transform={`translate(${x} ${y})`}>
          <rect className="topology-box" width={width} height={height} rx={isSmall ? 14 : 10} />
          {!isSmall && (
            <rect
              x={PADDING}
              y={11}
              width={34}
              height={34}
              rx={vertex.kind === "router" ? 17 : 8}
              fill="var(--tint)"
            />
          )}
          <Icon
            x={isSmall ? PADDING : 18}
            y={isSmall ? 7 : 19}
            size={isSmall ? 14 : 18}
            color={vertex.kind === "port" && !vertex.trouble ? "var(--good)" : "var(--tone)"}
          />
          <text
            className="topology-name"
            x={left}
            y={isSmall ? 18.5 : 25}
            fontSize={size}
            fontWeight={weight}
          >
            {name.text}
          </text>
          <text
            className="topology-detail"
            x={isSmall ? width - PADDING : left}
            y={isSmall ? 18 : 42}
            textAnchor={isSmall ? "end" : "start"}
          >
            {detail.text}
          </text>
        </g>
      </Link>
    );
  },
);

interface Fonts {
  text: string;
  mono: string;
}

function pageFonts(): Fonts {
  const style = getComputedStyle(document.body);
  return { text: style.fontFamily, mono: style.getPropertyValue("--mantine-font-family-monospace") };
}

const pathOf = (lines: Line[]) => lines.map((line) => line.path).join("");

/** Pointing at a box, or tabbing to it, lights its lines. */
export function Picture({ graph }: { graph: Graph }) {
  const { ref, width } = useElementSize();
  const [fonts] = useState(pageFonts);
  const [lit, setLit] = useState<string | null>(null);
  const { height, boxes, lines } = useMemo(() => layOut(graph, width), [graph, width]);
  const litLines = lines.filter(({ from, to }) => lit === keyOf(from) || lit === keyOf(to));
  return (
    <div ref={ref}>
      {width > 0 && (
        // biome-ignore lint/a11y/useSemanticElements: `img` would hide its links, and SVG has no `fieldset`.
        <svg className="topology" role="group" aria-label="Topology" width="100%" height={height}>
          <path className="topology-line" d={pathOf(lines.filter((line) => !line.isCross))} />
          <path
            className="topology-line"
            strokeDasharray="5 4"
            d={pathOf(lines.filter((line) => line.isCross))}
          />
          <path className="topology-line" data-lit d={pathOf(litLines)} />
          {boxes.map((box) => (
            <Card key={keyOf(box.vertex)} box={box} fonts={fonts} onLight={setLit} />
          ))}
        </svg>
      )}
    </div>
  );
}
