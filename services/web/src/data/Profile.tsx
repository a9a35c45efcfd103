import { EyeOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ColumnProfileFragment, ElementDataQuery, Withheld } from '../api/generated';
import { Disclosure } from '../panel/Steps';
import { Facts, Section } from '../ui/controls';
import { Notice } from '../ui/states';
import { count, label, number, when } from '../ui/words';
import { Bars, brief, Distribution, Extent, percent, Spark } from './charts';
import { ClassBadge, dataHref, SEMANTIC_TYPES } from './classes';

type Profile = NonNullable<ElementDataQuery['profile']>;

const FIRST = 60;
const WITHHELD: Record<Withheld, string> = {
  PRIVATE: 'This column is private, so none of its values are stored.',
  NO_RIGHT: 'Seeing values takes a right of its own, which an administrator of the server can give you.',
  NOT_STORED: 'Its values are not stored. The agent’s next run adds them, if it still finds this column.',
};

const Mark = ({ exact }: { exact: boolean }) => (
  <span className={exact ? 'badge' : 'badge accent'}>{exact ? 'Exact' : 'Estimated'}</span>
);

function Figure({ name, value, exact = true, note }: { name: string; value: number; exact?: boolean; note?: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <strong>{(exact ? '' : '≈ ') + number(value)}</strong>
        <span className="muted small">{[note, exact ? 'exact' : 'estimated'].filter(Boolean).join(', ')}</span>
      </dd>
    </div>
  );
}

const Marked = ({ title, exact, children }: { title: string; exact: boolean; children: ReactNode }) => (
  <Section title={title} action={<Mark exact={exact} />}>
    {children}
  </Section>
);

function Provenance({ profile: { agent, profiledAt, sampledRows } }: { profile: Profile }) {
  return (
    <p className="muted small">
      Profiled by the agent {agent} on {when(profiledAt)}.
      {sampledRows !== null && ` The columns’ figures describe a sample of ${count(sampledRows, 'row')}.`}
    </p>
  );
}

export function ColumnFigures({ profile, column }: { profile: Profile; column: ColumnProfileFragment }) {
  const { type, chart, values, exact, nulls, invalid, length, patterns } = column;
  const rows = column.count + nulls + invalid;
  const bounds = chart === 'MAP' && profile.area?.bounds;
  const extremes = (name: 'top' | 'bottom') => values?.[name].map(({ value }) => brief(value, type)).join(' · ');
  return (
    <>
      <dl className="tallies">
        <Figure name={`${label(type)} values`} value={column.count} exact={exact.counts} />
        <Figure name="Distinct" value={column.distinct} exact={exact.distinct} />
        <Figure name="Missing" value={nulls} exact={exact.counts} note={percent(nulls, rows)} />
      </dl>
      {invalid > 0 && <Notice tone="warn">{`Left out for not being of this type: ${count(invalid, 'value')}.`}</Notice>}
      {column.withheld && (
        <p className="withheld muted">
          <EyeOff />
          {WITHHELD[column.withheld]}
        </p>
      )}
      {bounds && (
        <Marked title="Area covered" exact={exact.counts}>
          <Extent bounds={bounds} />
        </Marked>
      )}
      {values && chart && chart !== 'BAR' && values.histogram.length > 0 && (
        <Marked title={chart === 'TIME_SERIES' ? 'Rows over time' : 'Distribution'} exact={exact.histogram}>
          <Distribution bins={values.histogram} type={type} line={chart === 'TIME_SERIES'} />
        </Marked>
      )}
      {values && chart === 'BAR' && (
        <Marked title="Commonest values" exact={exact.frequent}>
          <Bars label="Commonest values" values={values.frequent} of={column.count} />
        </Marked>
      )}
      {(values?.min || length) && (
        <Marked title="Range" exact={exact.counts}>
          <Facts
            facts={[
              ['Smallest', brief(values?.min, type)],
              ['Largest', brief(values?.max, type)],
              ['Mean', brief(values?.mean, type)],
              ['Deviation', brief(values?.deviation, type)],
              ['Length', length && `${[...new Set(length)].join(' to ')} characters`],
            ]}
          />
        </Marked>
      )}
      {values && values.quantiles.length > 0 && (
        <Marked title="Quantiles" exact={exact.quantiles}>
          <dl className="quantiles">
            {values.quantiles.map(({ percent, value }) => (
              <div key={percent}>
                <dt>{percent === 50 ? 'Median' : `${percent}%`}</dt>
                <dd>{brief(value, type)}</dd>
              </div>
            ))}
          </dl>
        </Marked>
      )}
      {patterns.length > 0 && chart !== 'BAR' && (
        <Marked title="Commonest patterns" exact={exact.patterns}>
          <Bars label="Commonest patterns" values={patterns.slice(0, 5)} of={column.count} code />
        </Marked>
      )}
      {values && values.top.length > 1 && (
        <Disclosure summary="Top and bottom values">
          <Facts
            facts={[
              ['Top', extremes('top')],
              ['Bottom', extremes('bottom')],
            ]}
          />
        </Disclosure>
      )}
      <Provenance profile={profile} />
    </>
  );
}

export function TableFigures({ profile }: { profile: Profile }) {
  const { columns, period, area, warnings } = profile;
  const [limit, setLimit] = useState(FIRST);
  const personal = columns.filter((column) => column.class === 'PRIVATE' || column.class === 'SENSITIVE');
  return (
    <>
      <dl className="tallies">
        <Figure name="Rows" value={profile.rows} exact={profile.rowsExact} />
        <Figure name="Columns" value={columns.length} />
        <div>
          <dt>Private</dt>
          <dd>
            <strong>{number(personal.length)}</strong>
            <span className="muted small">{personal.length === 1 ? 'column' : 'columns'}</span>
          </dd>
        </div>
      </dl>
      <Facts
        facts={[
          ['Period', period && `${period.from.slice(0, 10)} to ${period.to.slice(0, 10)}, by ${period.column}`],
          ['Countries', area?.countries.join(', ')],
          ['Regions', area?.regions.join(', ')],
        ]}
      />
      {warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>}
      <Section title="Columns">
        <ul className="members profiled">
          {columns.slice(0, limit).map((column, index) => (
            <li key={index}>
              <a className="item" href={column.id ? dataHref(column.id) : undefined}>
                <span className="grow">
                  <span className="strong break">{column.name}</span>
                  <span className="muted small">
                    {[
                      column.semanticType ? SEMANTIC_TYPES[column.semanticType] : label(column.type),
                      `${column.exact.distinct ? '' : '≈ '}${number(column.distinct)} distinct`,
                      column.nulls > 0 &&
                        `${percent(column.nulls, column.count + column.nulls + column.invalid)} missing`,
                    ]
                      .filter(Boolean)
                      .join(' · ')}
                  </span>
                </span>
                {column.class !== 'NONE' && <ClassBadge privacy={column.class} />}
                {column.chart && <Spark column={column} />}
              </a>
            </li>
          ))}
        </ul>
        {columns.length > limit && (
          <button className="button" onClick={() => setLimit(limit * 4)}>
            Show more of {number(columns.length)}
          </button>
        )}
      </Section>
      {area?.bounds && (
        <Section title="Area covered">
          <Extent bounds={area.bounds} />
        </Section>
      )}
      <Provenance profile={profile} />
    </>
  );
}
