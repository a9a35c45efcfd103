/** Finds the whole path through what is selected, for the picture to light it and dim the rest. */
import { groupBy, type Link } from './answer';

export interface Trace {
  elements: ReadonlySet<string>;
  links: ReadonlySet<Link>;
}

/** CONTAINS is how an answer goes on from an influenced table to its members. */
const FOLLOWED = new Set<Link['type']>(['DERIVES', 'INFLUENCES', 'FEEDS', 'CONTAINS', 'EQUIVALENT_TO']);

export function traceOf(links: Iterable<Link>, seeds: readonly string[] = []): Trace {
  const elements = new Set(seeds);
  for (const { from, to, process } of links)
    elements
      .add(from)
      .add(to)
      .add(process ?? to);
  return { elements, links: new Set(links) };
}

/**
 * All that flows into the seeds and all that they flow into, but not the other inputs of what they flow into.
 * With `far` false, only their neighbours. A process lights the edges that it makes.
 */
export function trace(links: readonly Link[], seeds: readonly string[], far = true): Trace {
  const own = new Set<string | null>(seeds);
  const lit = new Set(links.filter((link) => own.has(link.from) || own.has(link.to) || own.has(link.process)));
  const followed = far ? links.filter((link) => FOLLOWED.has(link.type)) : [];
  for (const [near, next] of [
    ['from', 'to'],
    ['to', 'from'],
  ] as const) {
    const leaving = groupBy(followed, (link) => link[near]);
    const reached = new Set(seeds);
    for (const at of reached) {
      for (const link of leaving.get(at) ?? []) {
        lit.add(link);
        reached.add(link[next]);
      }
    }
  }
  return traceOf(lit, seeds);
}
