/** Source to target: the map of connected pairs under two roots, and the steps of one pair. */
import { ArrowLeft, ArrowRight, Route, X } from 'lucide-react';
import { useMemo } from 'react';
import { Flow, LineageMap, Systems, type Level } from '../api/generated';
import { useData } from '../api/hooks';
import { change, here, useList, useParam } from '../app/address';
import { Page, useTitle } from '../app/Page';
import { useAnswer } from '../diagram/useAnswer';
import { FRESH_PICTURE } from '../diagram/useScene';
import { Workbench } from '../explorer/Workbench';
import { IconButton, Segmented } from '../ui/controls';
import { ElementLink, qualified, selecting, type Named } from '../ui/elements';
import { ExportMenu } from '../ui/ExportMenu';
import { Picker, useNamed } from '../ui/Finder';
import { Checkbox } from '../ui/forms';
import { KindMenu } from '../ui/KindMenu';
import { Empty, Failure, Loaded, Loading, Notice } from '../ui/states';
import { Table } from '../ui/Table';
import { holderPath, label } from '../ui/words';

const DETAIL = [
  ['SYSTEM', 'Low: systems'],
  ['OBJECT', 'Medium: tables'],
  ['MEMBER', 'High: columns'],
] as const;

const useInfluences = () => useParam('influences') === 'yes';

function End({ end }: { end: 'source' | 'target' }) {
  const root = useNamed(useParam(end));
  const systems = useData(Systems, {}).data?.systems;
  const set = (name: string, value: string | string[] | null) => change({ [name]: value, after: null });
  return (
    <div className="stack tight grow end">
      <h3>{label(end)}</h3>
      <div className="row">
        <Picker
          label={`${label(end)} root`}
          value={root}
          placeholder="Anywhere"
          suggestions={systems}
          onPick={({ id }) => set(end, id)}
        />
        {root && (
          <IconButton icon={X} label={`Clear the ${end} root`} className="compact" onClick={() => set(end, null)} />
        )}
        <KindMenu
          name={`${label(end)} kinds`}
          none="Objects"
          chosen={useList(`${end}Kind`)}
          onChange={(kinds) => set(`${end}Kind`, kinds)}
        />
      </div>
    </div>
  );
}

const endCell = (element: Named) => (
  <>
    <ElementLink element={element} />
    <div className="muted small break under-icon">{holderPath(element)}</div>
  </>
);

function PairMap() {
  const [source, target, after, influences] = [
    useParam('source'),
    useParam('target'),
    useParam('after'),
    useInfluences(),
  ];
  const [sourceKinds, targetKinds] = [useList('sourceKind'), useList('targetKind')].map((kinds) =>
    kinds.length > 0 ? kinds : undefined,
  );
  const chosen = Boolean(source ?? target);
  const query = useData(LineageMap, chosen ? { source, target, sourceKinds, targetKinds, influences, after } : null);
  const parameters = { source, target, sourceKinds: sourceKinds?.join(), targetKinds: targetKinds?.join(), influences };
  return (
    <Page
      title="Source to target"
      about="Choose where to start and where to end, and see every pair that data connects."
      actions={chosen && <ExportMenu list name="lineage map" source={['map', parameters]} />}
    >
      <div className="box padded stack">
        <div className="row wrap ends">
          <End end="source" />
          <ArrowRight className="muted" />
          <End end="target" />
        </div>
        <Checkbox
          label="Also count what only decides rows: filters, joins, groups and sorts"
          checked={influences}
          onChange={({ target }) => change({ influences: target.checked && 'yes', after: null })}
        />
      </div>
      <div className="box">
        {chosen ? (
          <Loaded query={query}>
            {({ lineageMap: { pairs, next } }) =>
              pairs.length === 0 && !next ? (
                <Empty icon={Route} title="Nothing connects them">
                  Try other kinds at each end, or swap the two roots.
                </Empty>
              ) : (
                <>
                  <Table
                    label="Lineage map"
                    rows={pairs}
                    columns={[
                      { title: 'Source', value: (pair) => pair.source.path, cell: (pair) => endCell(pair.source) },
                      { title: 'Target', value: (pair) => pair.target.path, cell: (pair) => endCell(pair.target) },
                      { title: 'Carries', value: (pair) => (pair.rowImpact ? 'Rows' : 'Data'), className: 'muted' },
                      { title: 'Steps', value: (pair) => pair.distance, className: 'figure' },
                      {
                        title: 'Actions',
                        cell: ({ source, target }) => (
                          <a
                            className="button compact"
                            href={here({ ...selecting(null), from: source.id, to: target.id })}
                          >
                            <Route />
                            Flow detail
                          </a>
                        ),
                      },
                    ]}
                  />
                  {(after ?? next) && (
                    <div className="table-foot">
                      <button className="button compact" disabled={!after} onClick={() => change({ after: null })}>
                        First
                      </button>
                      <button className="button compact" disabled={!next} onClick={() => change({ after: next })}>
                        Next
                      </button>
                    </div>
                  )}
                </>
              )
            }
          </Loaded>
        ) : (
          <Empty icon={Route} title="Choose a source, a target or both">
            A root can be a database, a model, a project or a single table. For column pairs, choose the kinds too.
          </Empty>
        )}
      </div>
    </Page>
  );
}

function FlowDetail({ source, target }: { source: string; target: string }) {
  useTitle('Flow detail');
  const [asked, influences] = [useParam('detail'), useInfluences()];
  const level = DETAIL.find(([level]) => level.toLowerCase() === asked)?.[0];
  const query = useData(Flow, { source, target, level, influences });
  const flow = query.data?.flow;
  const answer = useAnswer(useMemo(() => (flow ? [flow] : []), [flow]));
  const title = [useNamed(source), useNamed(target)].map((end) => (end ? qualified(end) : '…')).join(' → ');
  return (
    <Workbench
      answer={answer}
      picture={JSON.stringify([source, target, level, influences])}
      busy={query.isFetching}
      exportName="flow"
      exportSource={['flow', { source, target, level, influences }]}
      placeholder={query.error ? <Failure error={query.error} retry={query.refetch} /> : flow ? undefined : <Loading />}
      notices={flow?.truncation && <Notice tone="warn">{flow.truncation}</Notice>}
      tools={
        <>
          <a
            className="button"
            href={here({ ...FRESH_PICTURE, select: null, from: null, to: null, detail: null, as: null })}
          >
            <ArrowLeft />
            Lineage map
          </a>
          <h1 className="subject">
            <span className="clip">{title}</span>
          </h1>
          <Segmented<Level>
            label="Detail"
            options={DETAIL}
            value={level ?? flow?.level}
            onChange={(level) => change({ ...FRESH_PICTURE, detail: level.toLowerCase() })}
          />
        </>
      }
    />
  );
}

export function Flows() {
  const [from, to] = [useParam('from'), useParam('to')];
  return from && to ? <FlowDetail source={from} target={to} /> : <PairMap />;
}
