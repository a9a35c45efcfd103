import { NotebookPen } from 'lucide-react';
import { Annotations, DeleteAnnotation, Reattach, type AnnotationsQueryVariables } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { ElementLink, ExploreLink } from '../ui/elements';
import { PickerField } from '../ui/Finder';
import { FormButton, RemoveButton } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { PAGE, Pager, Table, useOffset } from '../ui/Table';
import { StatusBadge } from './parts';

/** For what is written about an element that no scan has any more. */
function Orphan({ id, path }: { id: string; path: string }) {
  const [reattach, remove] = [useAction(Reattach), useAction(DeleteAnnotation)];
  return (
    <div className="row tight">
      <FormButton
        title={`Move the annotations of ${path}`}
        text="Move"
        className="compact"
        submit="Move"
        onSubmit={({ text }) => reattach.mutateAsync({ from: id, to: text('to') })}
      >
        <PickerField label="What it was renamed to" name="to" />
      </FormButton>
      <RemoveButton what={`the annotations of ${path}`} onRemove={() => remove.mutateAsync({ id })}>
        They will not return if the element does.
      </RemoveButton>
    </div>
  );
}

/** The elements that people have written about. */
export function Annotated(filter: Pick<AnnotationsQueryVariables, 'term' | 'status' | 'orphaned'>) {
  const { stewards } = useRights();
  return (
    <Loaded query={useData(Annotations, { ...filter, first: PAGE, offset: useOffset() })}>
      {({ annotations: { total, annotations } }) =>
        total === 0 ? (
          <Empty icon={NotebookPen} title="No such elements yet">
            A steward gives an element its terms, description and status in the Business tab of its panel.
          </Empty>
        ) : (
          <>
            <Table
              label="Annotated elements"
              rows={annotations}
              columns={[
                {
                  title: 'Element',
                  value: ({ path }) => path,
                  cell: ({ element, path }) =>
                    element ? (
                      <ElementLink element={element} text={path} />
                    ) : (
                      <span className="break">
                        {path} <span className="badge warn">gone</span>
                      </span>
                    ),
                },
                {
                  title: 'Annotations',
                  value: ({ values }) => values.map(({ value }) => value).join(' · '),
                  className: 'muted break prose',
                },
                {
                  title: 'Status',
                  value: ({ status }) => status,
                  cell: ({ status }) => <StatusBadge status={status} />,
                },
                {
                  title: 'Actions',
                  cell: ({ element, elementId, path }) =>
                    element ? <ExploreLink element={element} /> : stewards && <Orphan id={elementId} path={path} />,
                },
              ]}
            />
            <Pager total={total} />
          </>
        )
      }
    </Loaded>
  );
}
