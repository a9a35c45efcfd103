import { useMemo } from 'react';
import { useList, useParam } from '../app/address';
import type { Answer } from '../graph/answer';
import { fold } from '../graph/fold';
import { group } from '../graph/group';
import { compose, type Scene } from '../graph/scene';
import { trace, traceOf, type Trace } from '../graph/trace';

/** The parameters of the address that say what was done to one picture. They are dropped when it is replaced. */
export const FRESH_PICTURE = {
  open: null,
  close: null,
  full: null,
  show: null,
  unfold: null,
  expand: null,
  at: null,
  path: null,
  wire: null,
  cluster: null,
};

/** The scene of an answer, as the address has it opened and unfolded. */
export function useScene(answer: Answer, compact = false): Scene {
  const [opened, closed, full] = [useList('open'), useList('close'), useList('full')];
  const [shown, unfolded, selected] = [useList('show'), useList('unfold'), useParam('select')];
  const grouping = useMemo(() => group(answer), [answer]);
  const folding = useMemo(() => fold(answer, grouping), [answer, grouping]);
  return useMemo(
    () =>
      compose(answer, grouping, folding, {
        compact,
        opened,
        closed,
        full,
        unfolded,
        shown: selected ? [...shown, selected] : shown,
      }),
    [answer, grouping, folding, compact, opened, closed, full, unfolded, shown, selected],
  );
}

/** The path through what the address selects, if that is in the picture. */
export function useTrace(answer: Answer, scene: Scene, far: boolean): Trace | undefined {
  const [selected, wireId] = [useParam('select'), useParam('wire')];
  return useMemo(() => {
    const wire = scene.wires.find(({ id }) => id === wireId);
    if (wire) return traceOf(wire.links);
    if (selected === undefined) return undefined;
    const members = scene.cards.find(({ id }) => id === selected)?.groups[0]?.members ?? [];
    const found = trace(answer.links, [selected, ...members.map(({ id }) => id)], far);
    return found.links.size > 0 ? found : undefined;
  }, [answer, scene, selected, wireId, far]);
}
