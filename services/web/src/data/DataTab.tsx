import { ElementData, type ClassedFragment, type ElementDataQuery, type PrivacyBasis } from '../api/generated';
import { useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { href } from '../app/address';
import { ElementList } from '../panel/ElementList';
import { Section } from '../ui/controls';
import { KindIcon, type Named } from '../ui/elements';
import { Loaded } from '../ui/states';
import { holderPath, when } from '../ui/words';
import { ClassBadge, dataHref, SEMANTIC_TYPES, verdict } from './classes';
import { ColumnFigures, TableFigures } from './Profile';
import { RuleButton, WithdrawButton } from './Ruling';

const BASES: Record<PrivacyBasis, string> = {
  STEWARD: 'Ruled by a steward',
  VALUES: 'Found in its values',
  NAME: 'Judged by its name alone',
  DERIVED: 'Comes from upstream',
  MEMBERS: 'Through its members',
  EMBEDDED: 'Through what it embeds',
};

function Path({ steps }: { steps: ClassedFragment[] }) {
  return (
    <ol className="trail" aria-label="Path of the class">
      {steps.map(
        ({ element, basis }, index) =>
          element && (
            <li key={element.id}>
              <KindIcon kind={element.kind} />
              <div className="grow">
                <div className="row wrap tight">
                  <a className="element-link break" href={dataHref(element.id)}>
                    {element.name}
                  </a>
                  {index === 0 && basis && <span className="badge">{BASES[basis]}</span>}
                </div>
                <div className="muted small clip" title={element.path}>
                  {holderPath(element)}
                </div>
              </div>
            </li>
          ),
      )}
    </ol>
  );
}

function PrivacySection({
  data: { privacy, profile },
  element,
  member,
}: {
  data: ElementDataQuery;
  element: Named;
  member: boolean;
}) {
  const { stewards } = useRights();
  const { ruling, basis, path } = privacy;
  const type = (member && profile?.columns[0]?.semanticType) || privacy.semanticType;
  const members = privacy.members.flatMap((one) => (one.element ? [{ ...one.element, privacy: one.class }] : []));
  const action = stewards && member && (
    <RuleButton
      id={element.id}
      name={element.name}
      privacy={privacy.class}
      derived={basis === 'DERIVED'}
      ruling={ruling}
    />
  );
  return (
    <Section title="Privacy" action={action}>
      <div className="row wrap tight">
        {basis ? (
          <ClassBadge privacy={privacy.class} />
        ) : (
          <span className="muted">No personal data is known to be here.</span>
        )}
        {type && <span className="badge">{SEMANTIC_TYPES[type]}</span>}
        {basis && <span className="muted small">{BASES[basis]}</span>}
      </div>
      {ruling && (
        <div className="ruled row">
          <div className="grow">
            <div className="strong">{verdict(ruling)}</div>
            {ruling.note && <div className="lines">{ruling.note}</div>}
            {basis === 'DERIVED' && <div>The class from upstream holds, unless the data is made anonymous here.</div>}
            <div className="muted small">
              {ruling.updatedBy}, {when(ruling.updatedAt)}
            </div>
          </div>
          {stewards && <WithdrawButton ruling={ruling} />}
        </div>
      )}
      {path.length > 0 && <Path steps={path} />}
      {members.length > 0 && (
        <ElementList
          elements={members}
          link={({ id }) => dataHref(id)}
          note={(one) => <ClassBadge privacy={one.privacy} />}
        />
      )}
    </Section>
  );
}

export function DataTab({ element }: { element: Named & { level: string } }) {
  const { administers } = useRights();
  const member = element.level === 'MEMBER';
  return (
    <Loaded query={useData(ElementData, { id: element.id })}>
      {(data) => {
        const { profile } = data;
        if (profile && !member) return <TableFigures profile={profile} />;
        return (
          <>
            <PrivacySection data={data} element={element} member={member} />
            {profile?.columns[0] && <ColumnFigures profile={profile} column={profile.columns[0]} />}
            {!profile && ['table', 'file', 'column'].includes(element.kind) && (
              <Section title="Profile">
                <p className="muted">
                  No agent has profiled this.{' '}
                  {administers && <a href={href('/admin', { section: 'agents' })}>Set up an agent</a>}
                </p>
              </Section>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
