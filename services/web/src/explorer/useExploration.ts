import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { Expand, Explore, type ExploredFragment, type ItemFragment } from '../api/generated';
import { cache, optionsFor } from '../api/hooks';
import { change, including, useList, useProject } from '../app/address';
import { merge, TERM, type Side } from '../graph/answer';
import { group } from '../graph/group';
import type { Card } from '../graph/scene';
import type { Filter } from './filter';

const PLAIN_ITEM = { parentId: null, external: false, inferred: false, dataType: null, ordinal: null, memberCount: 0 };
const PLAIN_EDGE = {
  role: null,
  inferred: false,
  manual: false,
  rowImpact: false,
  via: null,
  process: null,
  count: 1,
  bridged: false,
};

/** Adds what a view shows beside the flow: terms, business links, and equivalence between groups. */
function whole({ business, groupEdges, ...reply }: ExploredFragment) {
  const terms = business.terms.map(({ name }): ItemFragment => ({
    ...PLAIN_ITEM,
    id: TERM + name,
    name,
    path: name,
    kind: 'term',
    level: 'OBJECT',
  }));
  return {
    ...reply,
    elements: [...reply.elements, ...business.elements, ...terms],
    edges: [
      ...reply.edges,
      ...groupEdges.filter(({ type }) => type === 'EQUIVALENT_TO'),
      ...business.edges.map((edge) => ({ ...PLAIN_EDGE, ...edge })),
    ],
  };
}

/** The elements that expanding a card starts from. */
function startsOf(replies: ExploredFragment[], cardId: string, side: Side): string[] {
  const home = group(merge(replies)).groups.get(cardId);
  const held = home ? [home.item, ...home.members] : [];
  const frontier = replies.flatMap((reply) => reply.frontier);
  return held
    .filter((item) => (side === 'up' ? item.moreUpstream : item.moreDownstream))
    .flatMap(({ id }) => {
      // A column's lineage that is rolled up to tables goes on from the column, not from its whole table.
      const inside = frontier.filter((stop) => stop.startsWith(`${id}/`));
      return inside.length > 0 ? inside : [id];
    });
}

/** The subject's answer, then one for each expansion in the address, which reads `expand=up:ID`. */
export function useExploration(id: string, filter: Filter) {
  const [project, expansions] = [useProject(), useList('expand')];
  const query = useQuery({
    queryKey: ['Exploration', project, id, filter, expansions],
    placeholderData: keepPreviousData,
    structuralSharing: false,
    async queryFn() {
      const { explore } = await cache.fetchQuery(optionsFor(Explore, { id, filter }, project));
      const replies = [explore];
      for (const expansion of expansions) {
        const side = expansion.startsWith('up:') ? 'up' : 'down';
        const ids = startsOf(replies, expansion.slice(side.length + 1), side);
        if (ids.length === 0) continue;
        const direction = filter.layout === 'NETWORK' ? 'BOTH' : side === 'up' ? 'UPSTREAM' : 'DOWNSTREAM';
        const variables = { ids, direction, filter: { ...filter, level: explore.level } } as const;
        replies.push((await cache.fetchQuery(optionsFor(Expand, variables, project))).expand);
      }
      return { picture: JSON.stringify([id, filter]), filter, replies: replies.map(whole) };
    },
  });

  const expansion = useMemo(
    () => ({
      sidesOf: (card: Card) => (['up', 'down'] as const).filter((side) => expansions.includes(`${side}:${card.id}`)),
      toggle: (card: Card, side: Side) => change({ expand: including(expansions, `${side}:${card.id}`) }),
    }),
    [expansions],
  );
  return { query, expansion };
}
