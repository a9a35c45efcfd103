import { CircleCheck } from 'lucide-react';
import { Unused as UnusedQuery, type UnusedReason } from '../api/generated';
import { useData } from '../api/hooks';
import { named } from '../panel/Changes';
import { ElementLink, ExploreLink } from '../ui/elements';
import { Empty, Loaded, Notice } from '../ui/states';
import { PAGE, Pager, Table, useOffset } from '../ui/Table';
import { label } from '../ui/words';

export const REASONS: { reason: UnusedReason; title: string; about: string }[] = [
  { reason: 'UNUSED', title: 'Unused objects', about: 'Nothing of these reaches a report or an export.' },
  {
    reason: 'UNUSED_MEMBERS',
    title: 'Unused columns',
    about: 'These objects are used, but the listed members reach no report or export.',
  },
  { reason: 'UNUSED_LOAD', title: 'Unused loads', about: 'All that these load is unused.' },
  {
    reason: 'NEVER_WRITTEN',
    title: 'Never written',
    about: 'These are read, but nothing fills them, although other tables of their database are filled.',
  },
];

export function Unused({ reason }: { reason: UnusedReason }) {
  return (
    <Loaded query={useData(UnusedQuery, { reason, first: PAGE, offset: useOffset() })}>
      {({ unused: { total, objects, caveats } }) => (
        <>
          {caveats.length > 0 && <Notice tone="warn">{caveats.join('\n')}</Notice>}
          <div className="box">
            {total === 0 ? (
              <Empty icon={CircleCheck} title="None found" />
            ) : (
              <Table
                label="Objects"
                rows={objects}
                columns={[
                  {
                    title: 'Object',
                    value: ({ element }) => element.path,
                    cell: ({ element }) => <ElementLink element={named(element)} />,
                  },
                  reason === 'UNUSED_MEMBERS'
                    ? {
                        title: 'Members',
                        value: ({ members }) => members.join(', '),
                        className: 'muted small break prose',
                      }
                    : { title: 'Kind', value: ({ element }) => label(element.kind), className: 'muted' },
                  { title: 'Actions', cell: ({ element }) => <ExploreLink element={named(element)} /> },
                ]}
              />
            )}
            <Pager total={total} />
          </div>
        </>
      )}
    </Loaded>
  );
}
