import { Plus, X } from 'lucide-react';
import {
  AddLink,
  Annotate,
  Annotation,
  Equate,
  Equivalents,
  RemoveLink,
  Unequate,
  Vocabulary,
  type AnnotationQuery,
  type ReviewStatus,
  type VocabularyQuery,
} from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { IconButton, Section } from '../ui/controls';
import { ElementLink, type Named } from '../ui/elements';
import { attempt } from '../ui/feedback';
import { PickerField } from '../ui/Finder';
import { FormButton, Input, Select, TextArea, type Entered } from '../ui/forms';
import { Loaded } from '../ui/states';
import { Changed, StatusBadge, StatusSelect, TermChips, TermInput } from './parts';

interface Props {
  element: Named;
  annotation: AnnotationQuery['annotation'];
  dictionary: VocabularyQuery['dictionary'];
  editable: boolean;
}

const none = <p className="muted">None.</p>;

function Remove({ what, onRemove }: { what: string; onRemove: () => Promise<unknown> }) {
  return <IconButton icon={X} label={`Remove ${what}`} className="compact" onClick={() => attempt(onRemove())} />;
}

function other({ text }: Entered) {
  if (!text('other')) throw new Error('Choose the other element.');
  return text('other');
}

function Values({ element, annotation, dictionary, editable }: Props) {
  const annotate = useAction(Annotate);
  const values = new Map(annotation?.values.map(({ field, value }) => [field, value]));
  const fields = dictionary.fields
    .filter(({ kinds }) => kinds.length === 0 || kinds.includes(element.kind))
    .map(({ name }) => name);
  const written = fields.filter((field) => values.has(field));
  const edit = editable && (
    <FormButton
      title={`Annotate ${element.name}`}
      text="Edit"
      className="compact"
      submit="Save"
      onSubmit={({ text }) => {
        // Only what was changed is sent, so that two people editing different fields do not undo each other.
        const entered = fields.map((field) => ({ field, value: text(`field ${field}`) }));
        const changed = entered.filter(({ field, value }) => value !== (values.get(field) ?? ''));
        return annotate.mutateAsync({ id: element.id, values: changed, status: text('status') as ReviewStatus });
      }}
    >
      {fields.map((field) => {
        const props = { label: field, name: `field ${field}`, defaultValue: values.get(field) };
        return field === 'Description' || props.defaultValue?.includes('\n') ? (
          <TextArea key={field} {...props} />
        ) : (
          <Input key={field} {...props} />
        );
      })}
      <StatusSelect status={annotation?.status} />
    </FormButton>
  );
  return (
    <Section
      title="Annotations"
      action={
        <>
          <StatusBadge status={annotation?.status} />
          {edit}
        </>
      }
    >
      {written.length === 0 && (
        <p className="muted">
          {editable
            ? 'Give it a business name and a description. They outlive rescans.'
            : 'No steward has described it yet.'}
        </p>
      )}
      {written.map((field) => (
        <div key={field}>
          <div className="muted small">{field}</div>
          <div className="lines">{values.get(field)}</div>
        </div>
      ))}
      {annotation && <Changed {...annotation} />}
    </Section>
  );
}

function TermsOf({ element: { id }, annotation, editable }: Props) {
  const annotate = useAction(Annotate);
  const add = editable && (
    <FormButton
      icon={Plus}
      title="Add a term"
      submit="Add"
      onSubmit={({ text }) => annotate.mutateAsync({ id, addTerms: [text('term')] })}
    >
      <TermInput label="Term" name="term" hint="A term that is not in the glossary is added to it." required />
    </FormButton>
  );
  const remove = (term: string) =>
    editable && <Remove what={term} onRemove={() => annotate.mutateAsync({ id, removeTerms: [term] })} />;
  return (
    <Section title="Terms" action={add}>
      {annotation?.terms.length ? <TermChips terms={annotation.terms} action={remove} /> : none}
    </Section>
  );
}

function Links({ element: { id }, annotation, dictionary: { linkTypes }, editable }: Props) {
  const [link, unlink] = [useAction(AddLink), useAction(RemoveLink)];
  const add = editable && (
    <FormButton
      icon={Plus}
      title="Add a business link"
      submit="Add"
      onSubmit={(entered) => link.mutateAsync({ from: id, type: entered.text('type'), to: other(entered) })}
    >
      <Select label="Type" name="type" options={linkTypes.map(({ name }) => name)} required />
      <PickerField label="The other element" name="other" />
    </FormButton>
  );
  return (
    <Section title="Business links" action={add}>
      {!annotation?.links.length && none}
      {annotation?.links.map(({ type, outgoing, elementId, path, kind }) => (
        <div key={`${type} ${outgoing} ${elementId}`} className="row">
          <div className="grow">
            <div className="muted small">
              {outgoing ? type : (linkTypes.find(({ name }) => name === type)?.inverse ?? `${type}, from`)}
            </div>
            <ElementLink element={{ id: elementId, name: path, path, kind }} />
          </div>
          {editable && (
            <Remove
              what={`the link with ${path}`}
              onRemove={() =>
                unlink.mutateAsync({ type, from: outgoing ? id : elementId, to: outgoing ? elementId : id })
              }
            />
          )}
        </div>
      ))}
    </Section>
  );
}

function Equivalence({ element: { id }, editable }: Props) {
  const [equate, unequate] = [useAction(Equate), useAction(Unequate)];
  const add = editable && (
    <FormButton
      icon={Plus}
      title="State an equivalence"
      submit="Save"
      onSubmit={(entered) => equate.mutateAsync({ one: id, other: other(entered) })}
    >
      <p className="muted">
        Two names for the same data. Lineage crosses between them, and two tables pair their columns by name.
      </p>
      <PickerField label="The other element" name="other" />
    </FormButton>
  );
  return (
    <Section title="Equivalent to" action={add}>
      <Loaded query={useData(Equivalents, { id })}>
        {({ equivalents, equivalences }) =>
          equivalents.length === 0
            ? none
            : equivalents.map((same) => (
                <div key={same.id} className="row">
                  <div className="grow">
                    <ElementLink element={same} text={same.path} />
                  </div>
                  {editable && equivalences.some(({ oneId, otherId }) => oneId === same.id || otherId === same.id) && (
                    <Remove
                      what={`the equivalence with ${same.path}`}
                      onRemove={() => unequate.mutateAsync({ one: id, other: same.id })}
                    />
                  )}
                </div>
              ))
        }
      </Loaded>
    </Section>
  );
}

export function BusinessTab({ element }: { element: Named }) {
  const [vocabulary, written, editable] = [
    useData(Vocabulary, {}),
    useData(Annotation, { id: element.id }),
    useRights().stewards,
  ];
  return (
    <Loaded query={vocabulary}>
      {({ dictionary }) => (
        <Loaded query={written}>
          {({ annotation }) =>
            [Values, TermsOf, Links, Equivalence].map((Part, index) => (
              <Part key={index} {...{ element, annotation, dictionary, editable }} />
            ))
          }
        </Loaded>
      )}
    </Loaded>
  );
}
