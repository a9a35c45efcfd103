/** What the API said, in the form that the rest of this folder works on. Nothing here knows React or the DOM. */
import type { EdgeFragment, ItemFragment, ReachedFragment } from '../api/generated';

export type Side = 'up' | 'down';

/** `batch` is 0 for the first answer and counts up for each one merged into it. */
export type Item = ItemFragment & Partial<ReachedFragment> & { batch: number };
export type Link = EdgeFragment & { batch: number; label?: string | null };

/** A glossary term is no element, but in a picture it has an id too: this and its name. */
export const TERM = 'term:';
export const termOf = (id: string) => (id.startsWith(TERM) ? id.slice(TERM.length) : undefined);

export interface Reply {
  elements: readonly (ItemFragment & Partial<ReachedFragment>)[];
  containers: readonly ItemFragment[];
  edges: readonly EdgeFragment[];
}

export interface Answer {
  /** The elements of the answer. */
  elements: Item[];
  /** Those and all that holds them. */
  items: Map<string, Item>;
  links: Link[];
}

/** One answer from several. Where two name the same element or edge, the earlier one stands. */
export function merge(replies: readonly Reply[]): Answer {
  const items = new Map<string, Item>();
  const links = new Map<string, Link>();
  replies.forEach(({ elements, edges }, batch) => {
    for (const element of elements) {
      if (items.has(element.id)) continue;
      const reach = batch > 0 && element.reach === 'SUBJECT' ? 'RELATED' : element.reach;
      items.set(element.id, { ...element, reach, batch });
    }
    for (const edge of edges) {
      const key = JSON.stringify([edge.from, edge.to, edge.type, edge.via]);
      if (!links.has(key)) links.set(key, { ...edge, batch });
    }
  });
  const elements = [...items.values()];
  replies.forEach(({ containers }, batch) => {
    for (const container of containers) if (!items.has(container.id)) items.set(container.id, { ...container, batch });
  });
  return { elements, items, links: [...links.values()] };
}

/** The item, then its parent, and so on, as far as `items` knows them. */
export function ancestry<T extends ItemFragment>(items: ReadonlyMap<string, T>, item: T): T[] {
  const line = [];
  for (let at: T | undefined = item; at; at = at.parentId === null ? undefined : items.get(at.parentId)) line.push(at);
  return line;
}

export function groupBy<T, Key>(values: Iterable<T>, keyOf: (value: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export const compareText = new Intl.Collator(undefined, { numeric: true }).compare;

/**
 * The part of a member-level reply that lies in the given objects, for drawing over a picture of objects.
 * A path through anything else becomes one bridged edge, and a member of a part is moved up into its object.
 */
export function within(reply: Reply, objects: ReadonlySet<string>): Reply {
  const items = new Map([...reply.containers, ...reply.elements].map((item) => [item.id, item]));
  const elements = reply.elements.flatMap((member) => {
    const owner = ancestry(items, member).find((above) => objects.has(above.id));
    const kept = member.level === 'MEMBER' && owner;
    return kept ? [{ ...member, parentId: owner.id, moreUpstream: 0, moreDownstream: 0 }] : [];
  });
  const kept = new Set(elements.map((element) => element.id));
  const outgoing = groupBy(reply.edges, (edge) => edge.from);
  const edges = elements.flatMap(({ id }) => {
    const found = [];
    const passed = new Set([id]);
    for (const at of passed) {
      for (const edge of outgoing.get(at) ?? []) {
        if (kept.has(edge.to)) found.push({ ...edge, from: id, bridged: edge.bridged || at !== id });
        else passed.add(edge.to);
      }
    }
    return found;
  });
  return { elements, containers: reply.containers, edges };
}
