/** Folds wide fan-outs into clusters, so that an answer of any size is a picture of a few dozen boxes. */
import { ancestry, compareText, groupBy, type Answer, type Item } from './answer';
import type { Group, Grouping } from './group';

/** A step of the flow with more groups than this is folded. */
const WIDEST = 10;
/** How many groups of a folded step stay in view, and into how many clusters at most the rest go. */
const KEPT = 4;
const CLUSTERS = 3;
/** An answer with more groups than this is also cut off in length, at `LONGEST` steps each way. */
const CROWD = 80;
const LONGEST = 9;
/** A picture is a tangle when its boxes are joined in more ways than this, and in this many more than a tree's. */
const TANGLE = 36;
const SPARE = 14;
/** How many groups one press takes out of a cluster. */
export const UNFOLD_STEP = 8;

export interface Cluster {
  id: string;
  /** What holds all of its groups, if one thing does. */
  holder: Item | undefined;
  groups: Group[];
}

export interface Folding {
  clusters: Cluster[];
  /** The step of each group of the first batch. */
  steps: Map<Group, number>;
  /** There are too many wires to draw any but those from one step to the next. */
  tangled: boolean;
}

type Neighbours = Map<Group, Set<Group>>;

/** How far each group is from the subject, negative upstream. One that a cycle puts on both sides takes the nearer. */
function stepsOf(groups: Group[], after: Neighbours, before: Neighbours): Map<Group, number> {
  const subjects = groups.filter((group) => group.subject);
  const starts = subjects.length > 0 ? subjects : groups.filter((group) => before.get(group)!.size === 0);
  const distances = (next: Neighbours) => {
    const reached = new Map(starts.map((group) => [group, 0]));
    for (const [group, distance] of reached) {
      for (const other of next.get(group)!) if (!reached.has(other)) reached.set(other, distance + 1);
    }
    return reached;
  };
  const found = distances(after);
  for (const [group, distance] of distances(before)) {
    if (distance > 0 && distance <= (found.get(group) ?? Infinity)) found.set(group, -distance);
  }
  // What hangs off the side of a path, such as a caller, goes next to its neighbour.
  for (const [group, step] of found) {
    for (const other of before.get(group)!) if (!found.has(other)) found.set(other, step - 1);
    for (const other of after.get(group)!) if (!found.has(other)) found.set(other, step + 1);
  }
  return found;
}

/** Splits groups by what holds them, going as far up as it takes to end with few clusters. */
function split(groups: Group[], items: Answer['items']): Map<Item | undefined, Group[]> {
  const lines = new Map(groups.map((group) => [group, ancestry(items, group.item).slice(1).reverse()]));
  for (let depth = 3; depth >= 0; depth--) {
    const parts = groupBy(groups, (group) =>
      lines
        .get(group)!
        .slice(0, depth + 1)
        .at(-1),
    );
    if (parts.size <= CLUSTERS) return parts;
  }
  return new Map([[undefined, groups]]);
}

/**
 * The clusters of an answer. What a later batch brought is folded by itself and never changes the clusters of an
 * earlier one, so that expanding takes nothing off the screen.
 */
export function fold({ items, links }: Answer, { groups, homes, written }: Grouping): Folding {
  const all = [...groups.values()];
  const after: Neighbours = new Map(all.map((group) => [group, new Set()]));
  const before: Neighbours = new Map(all.map((group) => [group, new Set()]));
  for (const link of links) {
    const [from, target] = [homes.get(link.from), homes.get(link.to)];
    for (const to of target ? [target] : (written.get(link.to) ?? [])) {
      if (link.batch > 0 || !from || from === to) continue;
      after.get(from)!.add(to);
      before.get(to)!.add(from);
    }
  }
  const first = all.filter((group) => group.batch === 0);
  const found = stepsOf(first, after, before);
  const limit = first.length > CROWD ? LONGEST : Infinity;
  const stepOf = (group: Group) => Math.max(-limit, Math.min(limit, found.get(group) ?? 0));

  const layers = groupBy(
    all.filter((group) => !group.subject).sort((a, b) => Math.abs(stepOf(a)) - Math.abs(stepOf(b))),
    (group) => `${group.batch}.${stepOf(group)}`,
  );
  const inView = new Set(all.filter((group) => group.subject));
  const clusters: Cluster[] = [];
  for (const [name, layer] of layers) {
    // Those that continue a path in view come first, and among them those with most behind them.
    const weights = new Map(
      layer.map((group) => {
        const [inner, outer] = (stepOf(group) < 0 ? [after, before] : [before, after]).map((next) => [
          ...next.get(group)!,
        ]);
        const continues = inner!.some((other) => inView.has(other) && Math.abs(stepOf(other) - stepOf(group)) === 1);
        return [group, outer!.length + (continues ? all.length : 0)];
      }),
    );
    layer.sort((a, b) => weights.get(b)! - weights.get(a)! || compareText(a.item.path, b.item.path));
    const folded = layer.splice(layer.length > WIDEST ? KEPT : WIDEST);
    for (const [holder, part] of split(folded, items)) {
      if (part.length === 1) layer.push(...part);
      else clusters.push({ id: `cluster ${name} ${holder?.id ?? ''}`, holder, groups: part });
    }
    for (const group of layer) inView.add(group);
  }

  const boxes = new Map(clusters.flatMap(({ id, groups }) => groups.map((group) => [group, id])));
  const boxOf = (group: Group) => boxes.get(group) ?? group.item.id;
  const joins = new Set(first.flatMap((from) => [...after.get(from)!].map((to) => `${boxOf(from)}\n${boxOf(to)}`)));
  const tangled = joins.size > Math.max(TANGLE, new Set(first.map(boxOf)).size + SPARE);
  return { clusters, steps: new Map(first.map((group) => [group, stepOf(group)])), tangled };
}
