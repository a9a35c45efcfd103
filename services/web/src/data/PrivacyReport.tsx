import { Gavel, LayoutDashboard, ShieldCheck } from 'lucide-react';
import { PersonalData, PrivacyRulings, type PersonalDataQuery, type PrivacyClass } from '../api/generated';
import { useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { change, href, useParam } from '../app/address';
import { Page } from '../app/Page';
import { Segmented } from '../ui/controls';
import { KindIcon, type Named } from '../ui/elements';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded } from '../ui/states';
import { PAGE, Pager, Table, useOffset } from '../ui/Table';
import { capital, holderPath, number, plural, spaced, when } from '../ui/words';
import { ClassBadge, CLASSES, dataHref, SEMANTIC_TYPES, verdict } from './classes';
import { WithdrawButton } from './Ruling';

const LEAST = [
  ['CANDIDATE', 'With candidates'],
  ['PRIVATE', 'Private and sensitive'],
  ['SENSITIVE', 'Sensitive only'],
] as const;

function Subject({ element }: { element: Named }) {
  return (
    <>
      <a className="element-link" href={dataHref(element.id)}>
        <KindIcon kind={element.kind} />
        <span className="break">{element.name}</span>
      </a>
      <div className="muted small break under-icon">{holderPath(element)}</div>
    </>
  );
}

function Objects({ found: { total, objects } }: { found: PersonalDataQuery['personalData'] }) {
  const selected = useParam('select');
  if (total === 0) {
    return (
      <Empty icon={ShieldCheck} title="No personal data is known to get here">
        Classes start at the columns that agents have profiled, that stewards have ruled on or whose names leave little
        doubt, and follow column lineage from there.
      </Empty>
    );
  }
  return (
    <>
      <Table
        label="Objects with personal data"
        rows={objects}
        isCurrent={({ element }) => !!element && `${selected}/`.startsWith(`${element.id}/`)}
        columns={[
          {
            title: 'Name',
            value: ({ element }) => element?.name,
            cell: ({ element }) => element && <Subject element={element} />,
            className: 'name',
          },
          {
            title: 'Class',
            value: (row) => Object.keys(CLASSES).indexOf(row.class),
            cell: (row) => <ClassBadge privacy={row.class} />,
          },
          {
            title: 'Personal data',
            value: ({ memberCount }) => memberCount,
            cell: ({ members, memberCount, basis }) => (
              <div className="row wrap tight">
                {members.map(
                  ({ element, semanticType }) =>
                    element && (
                      <a key={element.id} className="chip datum" href={dataHref(element.id)} title={element.path}>
                        <span className="break">{element.name}</span>
                        {semanticType && <span className="muted small nowrap">{SEMANTIC_TYPES[semanticType]}</span>}
                      </a>
                    ),
                )}
                {memberCount > members.length && (
                  <span className="muted small">and {number(memberCount - members.length)} more</span>
                )}
                {basis === 'EMBEDDED' && <span className="muted">In a report that it embeds</span>}
              </div>
            ),
          },
        ]}
      />
      <Pager total={total} />
    </>
  );
}

function Rulings() {
  const { stewards } = useRights();
  return (
    <Loaded query={useData(PrivacyRulings, {})}>
      {({ privacyRulings }) =>
        privacyRulings.length === 0 ? (
          <Empty icon={Gavel} title="No rulings yet">
            On a column’s Data tab, a steward can overrule its class or say that the data is made anonymous there.
          </Empty>
        ) : (
          <Table
            label="Rulings"
            rows={privacyRulings}
            columns={[
              {
                title: 'Column',
                value: ({ path }) => path,
                cell: ({ element, path }) =>
                  element ? (
                    <Subject element={element} />
                  ) : (
                    <span className="break">
                      {path} <span className="badge warn">gone</span>
                    </span>
                  ),
                className: 'name',
              },
              { title: 'Ruling', value: verdict, className: 'nowrap' },
              { title: 'Why', value: ({ note }) => note, className: 'lines' },
              {
                title: 'Given',
                value: ({ updatedAt }) => updatedAt,
                cell: ({ updatedBy, updatedAt }) => `${when(updatedAt)} by ${updatedBy}`,
                className: 'muted',
              },
              { title: 'Actions', cell: (ruling) => stewards && <WithdrawButton ruling={ruling} /> },
            ]}
          />
        )
      }
    </Loaded>
  );
}

export function PrivacyReport() {
  const [kind, asked, rulings] = [useParam('kind'), useParam('least'), useParam('list') === 'rulings'];
  const least: PrivacyClass = LEAST.find(([name]) => name.toLowerCase() === asked)?.[0] ?? 'PRIVATE';
  const query = useData(
    PersonalData,
    { kinds: kind ? [kind] : null, least, first: PAGE, offset: useOffset() },
    { keep: true },
  );
  const counts = query.data?.personalData.counts ?? [];
  const holders = counts.filter(({ report }) => !report);
  const side = (
    <nav aria-label="Where personal data is">
      <h3>Shown in</h3>
      <SideLink
        to={href('/privacy', { least: asked })}
        icon={<LayoutDashboard />}
        text="Reports and dashboards"
        count={counts.reduce((sum, { report, count }) => sum + (report ? count : 0), 0)}
        current={!kind && !rulings}
      />
      {holders.length > 0 && <h3>Held or moved by</h3>}
      {holders.map((one) => (
        <SideLink
          key={one.kind}
          to={href('/privacy', { kind: one.kind, least: asked })}
          icon={<KindIcon kind={one.kind} />}
          text={capital(plural(spaced(one.kind)))}
          count={one.count}
          current={one.kind === kind}
        />
      ))}
      <h3>Stewards</h3>
      <SideLink to={href('/privacy', { list: 'rulings' })} icon={<Gavel />} text="Rulings" current={rulings} />
    </nav>
  );
  if (rulings) {
    return (
      <Page title="Privacy rulings" about="Where a steward has overruled a class, or stopped it." side={side}>
        <div className="box">
          <Rulings />
        </div>
      </Page>
    );
  }
  return (
    <Page
      title={kind ? `${capital(plural(spaced(kind)))} with personal data` : 'Reports that show personal data'}
      about="Open a column to see the path by which the data gets there."
      side={side}
      actions={
        <Segmented
          label="Classes"
          value={least}
          options={LEAST}
          onChange={(value) => change({ least: value.toLowerCase(), offset: null })}
        />
      }
    >
      <div className="box">
        <Loaded query={query}>{({ personalData }) => <Objects found={personalData} />}</Loaded>
      </div>
    </Page>
  );
}
