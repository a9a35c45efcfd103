/** Sorts the elements of an answer into groups: an object or part with the members that it holds. */
import { ancestry, compareText, type Answer, type Item } from './answer';

export interface Group {
  item: Item;
  members: Item[];
  /**
   * The procedures, packages and jobs that write it. They are named here and not drawn between a source and a
   * target, because a box in the middle would join every table that a procedure reads to every one that it writes.
   */
  writers: Item[];
  subject: boolean;
  batch: number;
}

export interface Grouping {
  groups: Map<string, Group>;
  /** The group of each element, by the element's id. */
  homes: Map<string, Group>;
  /** The groups that each process writes, by its id. */
  written: Map<string, Set<Group>>;
}

/** The reach of what an answer lists beside its paths. */
export const BESIDE = new Set<Item['reach']>(['PROCESS', 'CALLER', 'LINKER']);

export function group({ elements, items, links }: Answer): Grouping {
  const groups = new Map<string, Group>();
  const homes = new Map<string, Group>();

  function house(element: Item, batch: number) {
    if (homes.has(element.id)) return;
    const item = ancestry(items, element).find(({ level }) => level !== 'MEMBER') ?? element;
    const home = groups.get(item.id) ?? { item, members: [], writers: [], subject: false, batch };
    if (item !== element) home.members.push(element);
    home.subject ||= element.reach === 'SUBJECT';
    groups.set(item.id, home);
    homes.set(item.id, home).set(element.id, home);
  }

  const processes = new Set(links.map((link) => link.process));
  for (const element of elements) {
    // A system can move data and also hold some, so it keeps its box. What stands beside a path has one only
    // if an edge ends at it.
    const boxed = element.level === 'SYSTEM' || !(processes.has(element.id) || BESIDE.has(element.reach));
    if (boxed) house(element, element.batch);
  }
  for (const link of links.filter(({ from, to }) => from !== to)) {
    // A call can end at the name of a writer; any other end of an edge needs a box.
    for (const end of link.type === 'RUNS' && processes.has(link.to) ? [link.from] : [link.from, link.to]) {
      const item = items.get(end);
      if (item) house(item, link.batch);
    }
  }
  const written = new Map<string, Set<Group>>();
  for (const link of links) {
    const target = homes.get(link.to);
    const writer = link.process === null ? undefined : items.get(link.process);
    if (!target || !writer || target.writers.includes(writer) || link.type === 'RUNS') continue;
    written.set(writer.id, (written.get(writer.id) ?? new Set<Group>()).add(target));
    if (!ancestry(items, target.item).includes(writer)) target.writers.push(writer);
  }
  for (const home of groups.values()) {
    home.members.sort((a, b) => (a.ordinal ?? 0) - (b.ordinal ?? 0) || compareText(a.name, b.name));
  }
  return { groups, homes, written };
}
