import { useMemo } from 'react';
import { groupBy, type Answer, type Item } from '../graph/answer';
import { ElementTable, qualified } from '../ui/elements';
import { label, number } from '../ui/words';

const NAMED = 3;

/** The same answer as the diagram, with nothing folded. */
export function AnswerTable({ answer }: { answer: Answer }) {
  const incoming = useMemo(() => groupBy(answer.links, (link) => link.to), [answer]);
  const rows = useMemo(() => answer.elements.filter((element) => element.reach), [answer]);

  function inputs({ id }: Item) {
    const ids = [...new Set(incoming.get(id)?.map((link) => link.from))];
    const names = ids
      .slice(0, NAMED)
      .flatMap((from) => answer.items.get(from) ?? [])
      .map(qualified);
    return names.join(', ') + (ids.length > NAMED ? ` and ${number(ids.length - NAMED)} more` : '');
  }

  return (
    <ElementTable
      label="Elements of the answer"
      rows={rows}
      more={[
        {
          title: 'Relation',
          value: (row) => label(row.reach!) + (row.rowImpact ? ', by rows' : ''),
          className: 'nowrap',
        },
        { title: 'Steps', value: (row) => row.distance, className: 'figure' },
        { title: 'Comes from', value: inputs, className: 'muted small break' },
      ]}
    />
  );
}
