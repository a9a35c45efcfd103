/** Gives a scene to ELK and reads back where everything goes. */
import type { ELK, ElkExtendedEdge, ElkNode } from 'elkjs/lib/elk-api';
import { groupBy } from './answer';
import { COLUMN_GAP, GAP, settle, type Box, type Layout, type Point } from './place';
import type { Scene, Wire } from './scene';

export type Arrangement = 'flow' | 'network';

/** The wires between two cards share one route. */
export const pairOf = (wire: Wire) => `${wire.from.card}\n${wire.to.card}`;

const OPTIONS: Record<Arrangement, Record<string, string>> = {
  flow: {
    'elk.algorithm': 'layered',
    'elk.direction': 'RIGHT',
    'elk.edgeRouting': 'POLYLINE',
    'elk.aspectRatio': '1.2',
    'elk.spacing.nodeNode': `${GAP}`,
    'elk.spacing.edgeNode': '16',
    'elk.spacing.edgeEdge': '6',
    'elk.spacing.componentComponent': '44',
    'elk.layered.spacing.nodeNodeBetweenLayers': `${COLUMN_GAP}`,
    'elk.layered.spacing.edgeEdgeBetweenLayers': '6',
    'elk.layered.cycleBreaking.strategy': 'DEPTH_FIRST',
  },
  network: {
    'elk.algorithm': 'stress',
    'elk.stress.desiredEdgeLength': '230',
    'elk.stress.iterationLimit': '300',
  },
};

/** Past this many routes ELK tries one order of the cards, not several. */
const MANY_ROUTES = 120;
const FEW_ROUTES = 26;
/** The network is laid out round and then widened, since cards and screens are wider than they are tall. */
const NETWORK_STRETCH = 1.9;

export async function arrange(elk: Pick<ELK, 'layout'>, scene: Scene, arrangement: Arrangement): Promise<Layout> {
  const flow = arrangement === 'flow';
  const tangled = scene.cards.some(({ column }) => column !== undefined);
  const first = Math.min(0, ...scene.cards.map(({ column = 0 }) => column));
  const nodes = new Map<string, ElkNode>(
    scene.cards.map(({ id, width, height, column = 0 }, index) => {
      const layoutOptions = {
        'elk.portConstraints': 'FIXED_POS',
        'elk.alignment': 'LEFT',
        'elk.partitioning.partition': `${column - first}`,
      };
      return [
        id,
        flow ? { id: `n${index}`, width, height, ports: [], layoutOptions } : { id: `n${index}`, width: 1, height: 1 },
      ];
    }),
  );
  const pairs = [
    ...groupBy(
      scene.wires.filter(({ from, to, aside }) => from.card !== to.card && !aside),
      pairOf,
    ),
  ];
  const edges = pairs.map(([, wires], index): ElkExtendedEdge => {
    // A route leaves and arrives at the middle of its wires.
    const port = (end: 'from' | 'to') => {
      const node = nodes.get(wires[0]![end].card)!;
      const y = wires.reduce((sum, wire) => sum + wire[end].y, 0) / wires.length;
      const layoutOptions = { 'elk.port.side': end === 'from' ? 'EAST' : 'WEST' };
      node.ports?.push({
        id: `${end}${index}`,
        x: end === 'from' ? node.width : 0,
        y,
        width: 0,
        height: 0,
        layoutOptions,
      });
      return flow ? `${end}${index}` : node.id;
    };
    return { id: `e${index}`, sources: [port('from')], targets: [port('to')] };
  });
  const layoutOptions = {
    ...OPTIONS[arrangement],
    'elk.partitioning.activate': `${tangled}`,
    'elk.separateConnectedComponents': `${!tangled}`,
    'elk.layered.thoroughness': pairs.length > MANY_ROUTES ? '1' : '10',
    // Straight wires are worth some empty space in a small picture; a large one is better packed tight.
    'elk.layered.nodePlacement.strategy': tangled || pairs.length > FEW_ROUTES ? 'SIMPLE' : 'NETWORK_SIMPLEX',
  };
  const root: ElkNode = await elk.layout<ElkNode>({ id: 'root', layoutOptions, children: [...nodes.values()], edges });

  const boxes = new Map<string, Box>(
    scene.cards.map(({ id, width, height }, index) => {
      const { x = 0, y = 0 } = root.children![index]!;
      const corner = flow ? { x, y } : { x: x * NETWORK_STRETCH - width / 2, y: y - height / 2 };
      return [id, { x: Math.round(corner.x), y: Math.round(corner.y), width, height }];
    }),
  );
  if (!flow) return { boxes: settle(boxes), routes: new Map() };

  alignWidths([...boxes.values()]);
  const routes = new Map<string, Point[]>(
    pairs.map(([pair], index) => [pair, root.edges![index]!.sections?.[0]?.bendPoints ?? []]),
  );
  return { boxes, routes };
}

/** Makes the cards of a column as wide as its widest, where that runs into nothing. */
function alignWidths(boxes: Box[]) {
  for (const column of groupBy(boxes, (box) => box.x).values()) {
    const width = Math.max(...column.map((box) => box.width));
    for (const box of column) {
      const inTheWay = (other: Box) => other.x > box.x && other.x < box.x + width + 2 * GAP;
      if (!boxes.some((other) => inTheWay(other) && Math.abs(other.y - box.y) < box.height + other.height))
        box.width = width;
    }
  }
}
