import { Dependencies, Usage, type KindGroupFragment } from '../api/generated';
import { useData } from '../api/hooks';
import { Section } from '../ui/controls';
import { KindIcon, type Named } from '../ui/elements';
import { ExportMenu } from '../ui/ExportMenu';
import { Loaded } from '../ui/states';
import { count, holderPath, spaced } from '../ui/words';
import { ElementList } from './ElementList';
import { Disclosure } from './Steps';

function Groups({ groups, none }: { groups: KindGroupFragment[]; none: string }) {
  if (groups.length === 0) return <p className="muted">{none}</p>;
  return groups.map((group) => (
    <Disclosure
      key={group.kind}
      summary={
        <>
          <KindIcon kind={group.kind} />
          <span className="strong">{count(group.count, spaced(group.kind))}</span>
        </>
      }
    >
      <ElementList elements={group.elements} note={holderPath} />
    </Disclosure>
  ));
}

/** How many objects of each kind use any of these elements, directly or not. */
export function UsedBy({ ids, name }: { ids: string[]; name: string }) {
  return (
    <Section
      title="Used by"
      action={<ExportMenu compact list name={`${name} usage`} source={['usage', { id: ids }]} />}
    >
      <Loaded query={useData(Usage, { ids })}>
        {({ usage }) => <Groups groups={usage} none="Nothing in this project is known to use it." />}
      </Loaded>
    </Section>
  );
}

export function UsageTab({ element: { id, name } }: { element: Named }) {
  return (
    <>
      <UsedBy ids={[id]} name={name} />
      <Section
        title="Depends on"
        action={<ExportMenu compact list name={`${name} dependencies`} source={['dependencies', { id }]} />}
      >
        <Loaded query={useData(Dependencies, { id })}>
          {({ dependencies }) => <Groups groups={dependencies} none="It depends on nothing else in this project." />}
        </Loaded>
      </Section>
    </>
  );
}
