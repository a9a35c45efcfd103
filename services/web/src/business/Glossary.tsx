import { BookOpen, NotebookPen } from 'lucide-react';
import { useState } from 'react';
import {
  DeleteTerm,
  RenameTerm,
  SaveTerm,
  Term,
  Terms,
  type ReviewStatus,
  type TermQuery,
  type TermsQuery,
} from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { change, href, navigate, useParam } from '../app/address';
import { Page } from '../app/Page';
import { groupBy } from '../graph/answer';
import { Box, Facts } from '../ui/controls';
import { useSettled } from '../ui/Finder';
import { FormButton, Input, Options, RemoveButton, TextArea } from '../ui/forms';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded } from '../ui/states';
import { number } from '../ui/words';
import { Annotated } from './Annotated';
import { Changed, StatusBadge, STATUSES, StatusSelect, TermChips, TermInput } from './parts';

type Listed = TermsQuery['terms']['terms'][number];
type Whole = NonNullable<TermQuery['term']>;

function Branch({
  under,
  tree,
  chosen,
}: {
  under: string | null;
  tree: Map<string | null, Listed[]>;
  chosen: string | undefined;
}) {
  return (
    tree.has(under) && (
      <ul>
        {tree.get(under)!.map(({ name, elementCount }) => (
          <li key={name}>
            <SideLink
              to={href('/glossary', { term: name })}
              text={name}
              count={elementCount || undefined}
              current={name === chosen}
            />
            <Branch under={name} tree={tree} chosen={chosen} />
          </li>
        ))}
      </ul>
    )
  );
}

function TermTree({ chosen }: { chosen: string | undefined }) {
  const [text, setText] = useState('');
  const { terms = [], total = 0 } = useData(Terms, { text: useSettled(text) }, { keep: true }).data?.terms ?? {};
  const names = new Set<string | null>(terms.map(({ name }) => name));
  return (
    <nav aria-label="Terms" className="stack tight">
      <SideLink to={href('/glossary')} icon={<NotebookPen />} text="Annotated elements" current={!chosen} />
      <h3>Terms</h3>
      <input
        type="search"
        aria-label="Filter the terms"
        placeholder="Filter"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Branch under={null} tree={groupBy(terms, ({ parent }) => (names.has(parent) ? parent : null))} chosen={chosen} />
      {total > terms.length && <p className="muted small">Filter to see the other {number(total - terms.length)}.</p>}
    </nav>
  );
}

function TermForm({ term }: { term?: Whole }) {
  const [save, rename] = [useAction(SaveTerm), useAction(RenameTerm)];
  return (
    <FormButton
      title={term ? `Edit ${term.name}` : 'New term'}
      text={term && 'Edit'}
      className={term ? '' : 'primary'}
      submit="Save"
      onSubmit={async ({ text, lines }) => {
        const name = text('name');
        // Saving a new term under a name that is taken must not blank what that term has.
        const given = <T extends { length: number }>(value: T) => (term || value.length > 0 ? value : null);
        const fields = {
          description: given(text('description')),
          parent: given(text('parent')),
          synonyms: given(lines('synonyms')),
          associations: given(lines('associations')),
        };
        await save.mutateAsync({
          term: { name: term?.name ?? name, status: text('status') as ReviewStatus, ...fields },
        });
        if (term && name !== term.name) await rename.mutateAsync({ name: term.name, to: name });
        navigate(href('/glossary', { term: name }));
      }}
    >
      <Input label="Name" name="name" defaultValue={term?.name} required />
      <TextArea label="Description" name="description" defaultValue={term?.description ?? ''} />
      <TermInput label="Broader term" name="parent" defaultValue={term?.parent ?? ''} />
      <TextArea
        label="Synonyms"
        name="synonyms"
        rows={2}
        placeholder="One a line"
        defaultValue={term?.synonyms.join('\n')}
      />
      <TextArea
        label="Associated terms"
        name="associations"
        rows={2}
        placeholder="One a line"
        defaultValue={term?.associations.join('\n')}
      />
      <StatusSelect status={term?.status} />
    </FormButton>
  );
}

function TermDetail({ term }: { term: Whole }) {
  const remove = useAction(DeleteTerm);
  const chips = (terms: string[]) => terms.length > 0 && <TermChips terms={terms} />;
  const actions = (
    <>
      <StatusBadge status={term.status} />
      {useRights().stewards && (
        <>
          <TermForm term={term} />
          <RemoveButton
            what={`the term ${term.name}`}
            onRemove={() => remove.mutateAsync({ name: term.name }).then(() => change({ term: null }))}
          >
            It is taken off its elements, and its narrower terms move up.
          </RemoveButton>
        </>
      )}
    </>
  );
  return (
    <>
      <Box title="Meaning" action={actions}>
        <div className="stack padded term">
          <p className="lines">{term.description ?? <span className="muted">It has no description yet.</span>}</p>
          <Facts
            facts={[
              ['Broader', chips(term.parent ? [term.parent] : [])],
              ['Narrower', chips(term.children)],
              ['Synonyms', chips(term.synonyms)],
              ['Associated', chips(term.associations)],
            ]}
          />
          <Changed {...term} />
        </div>
      </Box>
      <Box title="Elements with this term">
        <Annotated term={term.name} />
      </Box>
    </>
  );
}

export function Glossary() {
  const [name, only] = [useParam('term'), useParam('only')];
  const query = useData(Term, name ? { name } : null);
  const filter = (
    <select
      aria-label="Which elements"
      value={only ?? ''}
      onChange={({ target }) => change({ only: target.value, offset: null })}
    >
      <Options options={[['', 'All'], ...STATUSES, ['gone', 'Gone from the scans']]} />
    </select>
  );
  return (
    <Page
      title={name ?? 'Glossary'}
      about={name ? 'A business term' : 'The business’s own words, and the elements that they describe.'}
      side={<TermTree chosen={name} />}
      actions={useRights().stewards && <TermForm />}
    >
      {name ? (
        <Loaded query={query}>
          {({ term }) =>
            term ? (
              <TermDetail term={term} />
            ) : (
              <Empty icon={BookOpen} title="No such term">
                It may have been renamed. Choose one on the left.
              </Empty>
            )
          }
        </Loaded>
      ) : (
        <Box title="Annotated elements" action={filter}>
          <Annotated
            status={STATUSES.find(([status]) => status === only)?.[0]}
            orphaned={only === 'gone' || undefined}
          />
        </Box>
      )}
    </Page>
  );
}
