/** An SSIS control flow or data flow, drawn where its author put each box. */
import { useEffect, useRef } from 'react';
import { here } from '../app/address';
import { bounds, type Box } from '../graph/place';
import { KindIcon, selecting } from '../ui/elements';

interface DesignNode extends Box {
  /** Relative to the package. */
  id: string;
  name: string;
  type: string;
  parent?: string | null;
}

interface DesignData {
  nodes: DesignNode[];
  paths: { from: string; to: string; label?: string | null }[];
}

/** The designer places a node relative to the container that holds it. Containers come first, to be drawn beneath. */
function absolute(nodes: DesignNode[]): Map<string, DesignNode> {
  const given = new Map(nodes.map((node) => [node.id, node]));
  const placed = new Map<string, DesignNode>();
  const place = (node: DesignNode): DesignNode => {
    given.delete(node.id);
    const waiting = node.parent ? given.get(node.parent) : undefined;
    const parent = waiting ? place(waiting) : placed.get(node.parent ?? '');
    const moved = parent ? { ...node, x: parent.x + node.x, y: parent.y + node.y } : node;
    placed.set(node.id, moved);
    return moved;
  };
  for (const node of given.values()) place(node);
  return placed;
}

function route(from: Box, to: Box) {
  const [fromX, toX] = [from.x + from.width / 2, to.x + to.width / 2];
  const [fromY, toY] = [from.y + from.height / 2, to.y + to.height / 2];
  if (to.y >= from.y + from.height || from.y >= to.y + to.height) {
    const [start, end] = toY > fromY ? [from.y + from.height, to.y] : [from.y, to.y + to.height];
    const y = (start + end) / 2;
    return { d: `M${fromX},${start}V${y}H${toX}V${end}`, x: (fromX + toX) / 2, y };
  }
  const [start, end] = toX > fromX ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
  const x = (start + end) / 2;
  return { d: `M${start},${fromY}H${x}V${toY}H${end}`, x, y: (fromY + toY) / 2 };
}

/** A design that would be drawn smaller than this scrolls. */
const SMALLEST = 0.8;

interface DesignProps {
  json: string;
  packageId: string;
  /** The kind of the boxes. */
  kind: string;
  /** The id of the element to highlight, or of something inside it. */
  current: string;
}

export function Design({ json, packageId, kind, current }: DesignProps) {
  const { nodes, paths } = JSON.parse(json) as DesignData;
  const placed = absolute(nodes);
  const holders = new Set(nodes.map((node) => node.parent));
  const idOf = (node: DesignNode) => `${packageId}/${node.id}`;
  const marked = [...placed.values()].findLast((node) => `${current}/`.startsWith(`${idOf(node)}/`));
  const all = bounds(placed.values());
  const width = all.width + 32;
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const [outer, box] = [
      frame.current!,
      frame.current!.querySelector('.current') ?? frame.current!.querySelector('a'),
    ];
    if (!box) return;
    const [room, at] = [outer.getBoundingClientRect(), box.getBoundingClientRect()];
    const centred = (start: 'x' | 'y', size: 'width' | 'height') =>
      at[start] - room[start] - Math.max(16, (room[size] - at[size]) / 2);
    outer.scrollBy(centred('x', 'width'), centred('y', 'height'));
  }, [current]);
  return (
    <div className="design" ref={frame}>
      <svg
        style={{ minWidth: width * SMALLEST, maxWidth: width }}
        role="group"
        aria-label="Design"
        viewBox={`${all.x - 16} ${all.y - 16} ${width} ${all.height + 32}`}
      >
        <marker id="design-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto">
          <path d="M0,0L8,4L0,8Z" />
        </marker>
        {[...placed.values()].map((node) => {
          const box = { x: node.x, y: node.y, width: node.width, height: node.height };
          const className = `${holders.has(node.id) ? 'holder' : ''} ${node === marked ? 'current' : ''}`;
          return (
            <a
              key={node.id}
              href={here(selecting(idOf(node)))}
              className={className}
              aria-label={node.name}
              aria-current={node === marked}
            >
              <title>{`${node.name} (${node.type})`}</title>
              <rect {...box} rx={6} />
              <foreignObject {...box}>
                <div>
                  <KindIcon kind={kind} />
                  {node.name}
                </div>
              </foreignObject>
            </a>
          );
        })}
        {paths.map(({ from, to, label }, index) => {
          const [start, end] = [placed.get(from), placed.get(to)];
          if (!start || !end) return null;
          const { d, x, y } = route(start, end);
          return (
            <g key={index}>
              <path className="route" d={d} />
              {label && (
                <text x={x} y={y + 3}>
                  {label}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
