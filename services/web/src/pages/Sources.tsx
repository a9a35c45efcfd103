import { CircleCheck } from 'lucide-react';
import { ExternalSources } from '../api/generated';
import { useData } from '../api/hooks';
import { Page } from '../app/Page';
import { ElementTable } from '../ui/elements';
import { Empty, Loaded } from '../ui/states';
import { PAGE, Pager, useOffset } from '../ui/Table';
import { number } from '../ui/words';

export function Sources() {
  const query = useData(ExternalSources, { first: PAGE, offset: useOffset() }, { keep: true });
  return (
    <Page
      title="External sources"
      about="Used by this project but defined in none of its scans. Scan their definitions to follow lineage further up."
    >
      <div className="box">
        <Loaded query={query}>
          {({ externalSources: { total, elements } }) =>
            total === 0 ? (
              <Empty icon={CircleCheck} title="No external sources">
                Everything that this project reads is defined in one of its scans.
              </Empty>
            ) : (
              <>
                <ElementTable
                  label="External sources"
                  rows={elements}
                  more={[
                    {
                      title: 'Columns seen',
                      value: (row) => row.memberCount,
                      cell: ({ members, memberCount }) =>
                        members.map(({ name }) => name).join(', ') +
                        (memberCount > members.length ? ` and ${number(memberCount - members.length)} more` : ''),
                      className: 'muted small break prose',
                    },
                  ]}
                />
                <Pager total={total} />
              </>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}
