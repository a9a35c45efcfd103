/** The shape of each wire, as SVG path data that the screen and the exported picture share. */
import { groupBy } from './answer';
import { pairOf, type Arrangement } from './layout';
import type { Box, Layout, Point } from './place';
import type { Wire } from './scene';

export interface Curve {
  wire: Wire;
  line: string;
  /** The arrowhead, as a closed path. Equivalence has no direction and so has none. */
  head: string;
  middle: Point;
}

const HEAD = 7;
const MOST_LANES = 4;
const at = ({ x, y }: Point) => `${Math.round(x * 10) / 10},${Math.round(y * 10) / 10}`;
const between = (a: Point, b: Point) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

function arrowhead(tip: Point, angle: number): string {
  const corner = (turn: number) =>
    at({ x: tip.x - HEAD * Math.cos(angle + turn), y: tip.y - HEAD * Math.sin(angle + turn) });
  return `M${at(tip)}L${corner(0.5)}L${corner(-0.5)}Z`;
}

/** Passes through the points from left to right, level at each. */
function smooth(points: Point[]): string {
  const steps = points.slice(1).map((to, index) => {
    const from = points[index]!;
    const { x } = between(from, to);
    return `C${at({ x, y: from.y })} ${at({ x, y: to.y })} ${at(to)}`;
  });
  return `M${at(points[0]!)}${steps.join('')}`;
}

/** `lane` keeps the wires of one route a little apart. */
function flowCurve(wire: Wire, from: Box, to: Box, route: Point[], lane: number): Curve {
  const start = { x: from.x + from.width, y: from.y + wire.from.y };
  const y = to.y + wire.to.y;
  const end = { x: to.x - HEAD + 1, y };
  const head = arrowhead({ x: to.x, y }, 0);
  if (from === to) {
    // On the left, where a card has fewer other wires than on the right.
    const x = end.x - 12 - Math.min(22, Math.abs(y - start.y) / 5);
    const line = `M${at({ x: to.x, y: start.y })}C${at({ x, y: start.y })} ${at({ x, y })} ${at(end)}`;
    return { wire, line, head, middle: { x, y: (start.y + y) / 2 } };
  }
  if (end.x > start.x) {
    const bends = route.filter(({ x }) => x > start.x + 24 && x < end.x - 24).map(({ x, y }) => ({ x, y: y + lane }));
    return {
      wire,
      line: smooth([start, ...bends, end]),
      head,
      middle: between(bends[0] ?? start, bends.at(-1) ?? end),
    };
  }
  // Against the flow: out on the right, back between or under the two cards, and in on the left.
  const [upper, lower] = from.y < to.y ? [from, to] : [to, from];
  const clear = lower.y > upper.y + upper.height + 12;
  const level = lane + (clear ? lower.y - 11 : Math.max(from.y + from.height, to.y + to.height) + 13);
  const [right, left] = [start.x + 34, end.x - 30];
  const line =
    `M${at(start)}C${at({ x: right, y: start.y })} ${at({ x: right, y: level })} ${at({ x: start.x, y: level })}` +
    `H${end.x}C${at({ x: left, y: level })} ${at({ x: left, y })} ${at(end)}`;
  return { wire, line, head, middle: { x: between(start, end).x, y: level } };
}

/** Where the line from the middle of a box towards a point leaves the box. */
function border(box: Box, towards: Point): Point {
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const [dx, dy] = [towards.x - x, towards.y - y];
  const scale = Math.min(1, (box.width / 2 + 2) / Math.abs(dx), (box.height / 2 + 2) / Math.abs(dy));
  return { x: x + dx * scale, y: y + dy * scale };
}

function networkCurve(wire: Wire, from: Box, to: Box, lane: number): Curve {
  const centre = (box: Box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  const [a, b] = [centre(from), centre(to)];
  const [angle, half] = [Math.atan2(b.y - a.y, b.x - a.x), between(a, b)];
  // Bowed a little to its own side, so that the two directions of a pair do not cover each other.
  const bow = 16 + lane * 14;
  const control = { x: half.x + bow * Math.sin(angle), y: half.y - bow * Math.cos(angle) };
  const [start, end] = [border(from, control), border(to, control)];
  const head = arrowhead(end, Math.atan2(end.y - control.y, end.x - control.x));
  // Captions are wider than the gap between upright lanes, so there each stands at a height of its own.
  const { x, y } = between(between(start, end), control);
  const shift = lane * 7 * Math.abs(Math.sin(angle));
  const middle = { x: x + shift * Math.cos(angle), y: y + shift * Math.sin(angle) };
  return { wire, line: `M${at(start)}Q${at(control)} ${at(end)}`, head, middle };
}

export function curves(wires: Wire[], { boxes, routes }: Layout, arrangement: Arrangement): Curve[] {
  return [...groupBy(wires, pairOf)].flatMap(([pair, bundle]) => {
    const [from, to] = [boxes.get(bundle[0]!.from.card), boxes.get(bundle[0]!.to.card)];
    if (!from || !to) return [];
    // More than a few lanes side by side blur into a band, so then each style of wire shares one.
    const styles = bundle.length > MOST_LANES ? [...new Set(bundle.map(({ style }) => style))] : undefined;
    bundle.sort((a, b) => a.from.y + a.to.y - b.from.y - b.to.y);
    return bundle.map((wire, index) => {
      const lane = ((styles?.indexOf(wire.style) ?? index) - ((styles ?? bundle).length - 1) / 2) * 3.5;
      const curve =
        arrangement === 'network' && from !== to
          ? networkCurve(wire, from, to, lane)
          : flowCurve(wire, from, to, routes.get(pair) ?? [], lane);
      return wire.style === 'same' ? { ...curve, head: '' } : curve;
    });
  });
}

/** How each style of wire is drawn and explained. */
export const WIRE_LOOKS = {
  value: { name: 'Data flow', light: '#8b94a7', dark: '#6f7a90', dashes: undefined },
  rows: { name: 'Decides rows', light: '#c98a1b', dark: '#c79a45', dashes: '6 4' },
  call: { name: 'Runs, links or holds', light: '#a5acba', dark: '#5d6679', dashes: '10 3 2 3' },
  same: { name: 'Equivalent', light: '#0b8585', dark: '#45cfc5', dashes: undefined },
  business: { name: 'Business link', light: '#3d9a50', dark: '#6bd488', dashes: '3 3' },
  manual: { name: 'Manual', light: '#c0399b', dark: '#ee85d0', dashes: undefined },
} as const;

/** An inferred wire of any style is dotted. */
export const dashesOf = (wire: Pick<Wire, 'style' | 'inferred'>) =>
  wire.inferred ? '0.1 5' : WIRE_LOOKS[wire.style].dashes;
