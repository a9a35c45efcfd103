/** Fits a changed scene into the layout on the screen, moving as little as possible. */
import type { Card, Scene } from './scene';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  boxes: Map<string, Box>;
  /** The bends that take the wires between two cards round the cards in between. */
  routes: Map<string, Point[]>;
}

export const GAP = 22;
export const COLUMN_GAP = 66;

const shareColumn = (a: Box, b: Box) => a.x < b.x + b.width + 8 && b.x < a.x + a.width + 8;
export const overlap = (a: Box, b: Box) => shareColumn(a, b) && a.y < b.y + b.height + 8 && b.y < a.y + a.height + 8;

export function bounds(boxes: Iterable<Box>): Box {
  let [x, y, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const box of boxes) {
    [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
    [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
  }
  return x === Infinity ? { x: 0, y: 0, width: 0, height: 0 } : { x, y, width: right - x, height: bottom - y };
}

/** Slides a box up or down until it is clear of the others. */
function slide(box: Box, others: Box[], direction: 1 | -1): Box {
  let at = box;
  const column = others.filter((other) => shareColumn(box, other));
  for (let hit; (hit = column.find((other) => overlap(at, other)));) {
    at = { ...at, y: direction > 0 ? hit.y + hit.height + GAP : hit.y - GAP - at.height };
  }
  return at;
}

/** Pushes overlapping boxes apart: away from the anchor, which stays, or else downwards. */
export function settle(boxes: Map<string, Box>, anchor?: string): Map<string, Box> {
  const fixed = anchor === undefined ? undefined : boxes.get(anchor);
  const sorted = [...boxes].sort(
    ([a, one], [b, other]) => Number(b === anchor) - Number(a === anchor) || one.y - other.y,
  );
  const isAbove = ([, box]: [string, Box]) => fixed !== undefined && shareColumn(box, fixed) && box.y < fixed.y;
  const done = new Map<string, Box>();
  for (const [id, box] of sorted.filter((entry) => !isAbove(entry))) done.set(id, slide(box, [...done.values()], 1));
  for (const [id, box] of sorted.filter(isAbove).reverse()) done.set(id, slide(box, [...done.values()], -1));
  return done;
}

/** Where a new card would best go: by the cluster that it came from, or a column away from a placed neighbour. */
function wish(card: Card, scene: Scene, boxes: Map<string, Box>, before: Layout, anchor?: string): Box | undefined {
  const { width, height } = card;
  const origin = card.origin === undefined ? undefined : before.boxes.get(card.origin);
  if (origin) return { ...origin, height };

  const ties = scene.wires.flatMap(({ from, to }) => {
    const [own, other] = from.card === card.id ? [from, to] : [to, from];
    const box = boxes.get(other.card);
    return own.card === card.id && box ? [{ box, id: other.card, y: box.y + other.y - own.y, after: own === to }] : [];
  });
  const tie = ties.find(({ id }) => id === anchor) ?? ties[0];
  if (!tie) return undefined;
  const x = tie.after ? tie.box.x + tie.box.width + COLUMN_GAP + GAP : tie.box.x - COLUMN_GAP - GAP - width;
  const wanted = { x, y: tie.y, width, height };
  const column = [...boxes.values()].find((box) => shareColumn(box, wanted) && !shareColumn(box, tie.box));
  return column ? { ...wanted, x: column.x, width: column.width } : wanted;
}

/**
 * The layout of a scene that grew out of an earlier one. Cards keep their places, except to make room for one
 * that opened in their column, and new cards take the nearest free space. `anchor` is the card that was acted on.
 */
export function extend(before: Layout, scene: Scene, anchor?: string): Layout {
  const kept = scene.cards.flatMap(({ id, height }): [string, Box][] => {
    const box = before.boxes.get(id);
    return box ? [[id, { ...box, height }]] : [];
  });
  const boxes = settle(new Map(kept), anchor);
  const put = (card: Card, wanted: Box) => {
    const [down, up] = [slide(wanted, [...boxes.values()], 1), slide(wanted, [...boxes.values()], -1)];
    boxes.set(card.id, down.y - wanted.y <= wanted.y - up.y ? down : up);
  };

  for (let waiting; (waiting = scene.cards.filter(({ id }) => !boxes.has(id))).length > 0;) {
    const placed = boxes.size;
    for (const card of waiting) {
      const wanted = wish(card, scene, boxes, before, anchor);
      if (wanted) put(card, wanted);
    }
    if (boxes.size > placed) continue;
    const [stray, all] = [waiting[0]!, bounds(boxes.values())];
    put(stray, { x: all.x, y: all.y + all.height + 2 * GAP, width: stray.width, height: stray.height });
  }
  return { boxes, routes: before.routes };
}

/** The layout with some cards where the user dragged them. Their wires no longer follow ELK's routes. */
export function withMoves(layout: Layout, moves: ReadonlyMap<string, Point>): Layout {
  if (moves.size === 0) return layout;
  return {
    boxes: new Map([...layout.boxes].map(([id, box]) => [id, { ...box, ...moves.get(id) }])),
    routes: new Map([...layout.routes].filter(([pair]) => !pair.split('\n').some((id) => moves.has(id)))),
  };
}

/**
 * The first view of a picture: all of it if its text can then be read, and otherwise as much as fits round the
 * subject at the smallest size that can.
 */
export function firstView(
  all: Box,
  subject: Box | undefined,
  screen: { width: number; height: number },
  smallest = 0.72,
) {
  const margin = 44;
  const fitting = Math.min((screen.width - 2 * margin) / all.width, (screen.height - 2 * margin) / all.height);
  const zoom = Math.max(smallest, Math.min(1.1, fitting));
  const offset = (start: 'x' | 'y', size: 'width' | 'height') => {
    const centred = (box: Box) => screen[size] / 2 - (box[start] + box[size] / 2) * zoom;
    if (all[size] * zoom <= screen[size] - 2 * margin + 1) return centred(all);
    const [most, least] = [margin - all[start] * zoom, screen[size] - margin - (all[start] + all[size]) * zoom];
    return subject ? Math.max(least, Math.min(most, centred(subject))) : most;
  };
  return { x: Math.round(offset('x', 'width')), y: Math.round(offset('y', 'height')), zoom };
}
