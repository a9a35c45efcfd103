import { ExternalLink } from 'lucide-react';
import { Inputs, Members, Problems, type ElementFactsQuery } from '../api/generated';
import { useData } from '../api/hooks';
import { ElementRulings, FLOWS } from '../business/Corrections';
import { Code, CodeAt } from '../ui/Code';
import { Facts, Section } from '../ui/controls';
import { Notice } from '../ui/states';
import { label, number } from '../ui/words';
import { Design } from './Design';
import { ElementList } from './ElementList';
import { Steps } from './Steps';

export type Element = NonNullable<ElementFactsQuery['element']>;

const isCode = (value: string) => value.includes('\n') || value.length > 200;

/** Only a web address becomes a link, whatever a scanned file says. */
function detailValue(value: string) {
  if (!/^https?:\/\/\S+$/i.test(value)) return value;
  return (
    <a href={value} target="_blank" rel="noreferrer">
      {value} <ExternalLink />
    </a>
  );
}

/** The design of the element itself, or else of the nearest task or package that holds it. */
function DesignOf({ element }: { element: Element }) {
  const line = [...element.ancestors, element];
  const designOf = (holder: (typeof line)[number]) => holder.details.find(({ name }) => name === 'design')?.value;
  const [holder, root] = [line.findLast(designOf), line.findLast(({ kind }) => kind === 'package')];
  if (!holder || !root) return null;
  return (
    <Section title={holder === root ? 'Control flow' : `Data flow of ${holder.name}`}>
      <Design
        json={designOf(holder)!}
        packageId={root.id}
        kind={holder === root ? 'task' : 'component'}
        current={element.id}
      />
    </Section>
  );
}

/** The edges that flow into an element, with their evidence. */
function useInputs({ id, level }: Element) {
  const answer = useData(Inputs, level === 'SYSTEM' ? null : { id, level: level === 'PART' ? 'MEMBER' : null }).data
    ?.lineage;
  const edges = answer?.edges.filter(({ type }) => FLOWS.has(type)) ?? [];
  return answer && edges.length > 0 ? { ...answer, edges } : undefined;
}

function MemberList({ element }: { element: Element }) {
  const members = useData(Members, element.memberCount > 0 ? { id: element.id } : null).data?.element?.members;
  if (!members) return null;
  const noun = members.every(({ kind }) => kind === 'column') ? 'Columns' : 'Holds';
  return (
    <Section title={`${noun} (${number(element.memberCount)})`}>
      <ElementList
        elements={members}
        note={({ dataType, kind }) => dataType ?? (kind === 'column' ? '' : label(kind))}
      />
    </Section>
  );
}

function Warnings({ id }: { id: string }) {
  const found = useData(Problems, { element: id, first: 5, offset: 0 }).data?.diagnostics.diagnostics ?? [];
  return found.map(({ severity, message, help }, index) => (
    <Notice key={index} tone={severity === 'INFO' ? undefined : 'warn'}>
      {message} <span className="muted">{help}</span>
    </Notice>
  ));
}

export function TechTab({ element }: { element: Element }) {
  const details = element.details.filter(({ name }) => name !== 'design');
  const inputs = useInputs(element);
  const madeFrom = inputs && (
    <Section title="Made from">
      <Steps evidence={inputs} target={element.id} />
    </Section>
  );
  // A view's column is defined by the expression that makes it, which need not be shown twice.
  const [own, made] = [element.location, inputs?.edges[0]?.location];
  const repeated = element.level === 'MEMBER' && own?.file === made?.file && own?.line === made?.line;
  const definition = element.location && !repeated && (
    <Section title={element.external ? 'First seen in' : 'Definition'}>
      <CodeAt location={element.location} whole={element.level !== 'MEMBER'} />
    </Section>
  );
  const isMember = element.level === 'MEMBER';
  return (
    <>
      {element.external && (
        <Notice>
          It is used here but defined in none of this project’s scans, so only what was seen of it is known.
        </Notice>
      )}
      <Warnings id={element.id} />
      <Facts
        facts={details
          .filter(({ value }) => !isCode(value))
          .map(({ name, value }) => [label(name), detailValue(value)])}
      />
      {isMember && madeFrom}
      <DesignOf element={element} />
      {details
        .filter(({ value }) => isCode(value))
        .map(({ name, value }) => (
          <Section key={name} title={label(name)}>
            <div className="code">
              <Code file={name} text={value} />
            </div>
          </Section>
        ))}
      {definition}
      <MemberList element={element} />
      {!isMember && madeFrom}
      <ElementRulings element={element} />
    </>
  );
}
