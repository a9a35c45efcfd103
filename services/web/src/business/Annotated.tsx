import { CircleCheck, NotebookPen } from 'lucide-react';
import { Annotations, DeleteAnnotation, Reattach, Vanished, type AnnotationsQueryVariables } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { ElementLink, ExploreLink } from '../ui/elements';
import { PickerField } from '../ui/Finder';
import { FormButton, RemoveButton } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { PAGE, Pager, Table, useOffset } from '../ui/Table';
import { StatusBadge } from './parts';

/** Moves what is written about an element that no scan has any more, and about its members. */
function Move({ id, path }: { id: string; path: string }) {
  const reattach = useAction(Reattach);
  async function move(to: string) {
    const moved = (await reattach.mutateAsync({ from: id, to })).reattachAnnotations;
    if (moved === 0) throw new Error('Nothing moved: it has no members of those names, or annotations of its own.');
  }
  return (
    <FormButton
      title={`Re-attach what is written about ${path}`}
      text="Re-attach"
      className="compact"
      submit="Re-attach"
      onSubmit={({ text }) => move(text('to'))}
    >
      <PickerField label="What it was renamed to" name="to" />
      <p className="muted">
        Its annotations and corrections move, and those of its members go to members of the same names.
      </p>
    </FormButton>
  );
}

function Orphan({ id, path }: { id: string; path: string }) {
  const remove = useAction(DeleteAnnotation);
  return (
    <div className="row tight">
      <Move id={id} path={path} />
      <RemoveButton what={`the annotations of ${path}`} onRemove={() => remove.mutateAsync({ id })}>
        They will not return if the element does.
      </RemoveButton>
    </div>
  );
}

/** A renamed table is listed once for all its columns. */
export function VanishedList() {
  const { stewards } = useRights();
  return (
    <div className="box">
      <Loaded query={useData(Vanished, {})}>
        {({ vanishedElements }) =>
          vanishedElements.length === 0 ? (
            <Empty icon={CircleCheck} title="Every annotation has its element" />
          ) : (
            <Table
              label="Elements that are gone"
              rows={vanishedElements}
              columns={[
                { title: 'Element', value: ({ path }) => path, className: 'break' },
                { title: 'Annotations', value: ({ annotations }) => annotations, className: 'figure' },
                { title: 'Actions', cell: ({ id, path }) => stewards && <Move id={id} path={path} /> },
              ]}
            />
          )
        }
      </Loaded>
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
