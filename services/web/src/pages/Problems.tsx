import { CircleCheck, CircleX, Info, TriangleAlert } from 'lucide-react';
import { ProblemCounts, Problems as ProblemList, type ProblemFragment, type Severity } from '../api/generated';
import { useData } from '../api/hooks';
import { change, here, href, useParam } from '../app/address';
import { Page } from '../app/Page';
import { VanishedList } from '../business/Annotated';
import { CorrectionFiles, CorrectionList, Dismiss } from '../business/Corrections';
import { groupBy } from '../graph/answer';
import { Panel } from '../panel/Panel';
import { CodeAt } from '../ui/Code';
import { selecting } from '../ui/elements';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded, Notice } from '../ui/states';
import { PAGE, Pager, Table, useOffset } from '../ui/Table';
import { label } from '../ui/words';
import { REASONS, Unused } from './Unused';

const SEVERITIES = {
  ERROR: { Icon: CircleX, colour: 'var(--bad)', heading: 'Errors' },
  WARNING: { Icon: TriangleAlert, colour: 'var(--warn)', heading: 'Warnings' },
  INFO: { Icon: Info, colour: 'var(--muted)', heading: 'Notes' },
};

/** What stewards have done, or have to do, by the name that the address gives it. */
const STEWARDSHIP = [
  {
    name: 'corrections',
    title: 'Corrections',
    about: 'Edges that stewards rejected, confirmed or added, and warnings that they dismissed. Rescans keep them.',
    actions: <CorrectionFiles />,
    body: <CorrectionList />,
  },
  {
    name: 'vanished',
    title: 'Left by a rename',
    about: 'Elements that no scan has any more, although people wrote about them or their members.',
    body: <VanishedList />,
  },
];

export function SeverityIcon({ severity }: { severity: Severity }) {
  const { Icon, colour } = SEVERITIES[severity];
  return <Icon role="img" aria-label={label(severity)} style={{ color: colour }} />;
}

const keyOf = ({ scan, file, start, end, code }: ProblemFragment) => `${scan}/${file}:${start}-${end}:${code}`;

function Codes({ chosen }: { chosen: string | undefined }) {
  const all = useData(ProblemCounts, {}).data?.diagnostics;
  const bySeverity = groupBy(all?.counts ?? [], ({ severity }) => severity);
  return (
    <nav aria-label="Kinds of problem">
      <SideLink to={href('/problems')} text="All problems" count={all?.total} current={!chosen} />
      {(['ERROR', 'WARNING', 'INFO'] as const).map(
        (severity) =>
          bySeverity.has(severity) && (
            <div key={severity}>
              <h3>{SEVERITIES[severity].heading}</h3>
              {bySeverity.get(severity)!.map(({ code, count }) => (
                <SideLink
                  key={code}
                  to={href('/problems', { code })}
                  text={code}
                  icon={<SeverityIcon severity={severity} />}
                  count={count}
                  current={code === chosen}
                />
              ))}
            </div>
          ),
      )}
      <h3>Housekeeping</h3>
      {REASONS.map(({ reason, title }) => (
        <SideLink
          key={reason}
          to={href('/problems', { list: reason.toLowerCase() })}
          text={title}
          current={reason === chosen}
        />
      ))}
      <h3>Stewardship</h3>
      {STEWARDSHIP.map(({ name, title }) => (
        <SideLink key={name} to={href('/problems', { list: name })} text={title} current={name === chosen} />
      ))}
    </nav>
  );
}

function ProblemPanel({ problem }: { problem: ProblemFragment }) {
  return (
    <Panel title={problem.code} subtitle={label(problem.severity)} onClose={() => change({ problem: null })}>
      <div className="stack tall-code">
        <p className="lines">{problem.message}</p>
        <Notice>{problem.help}</Notice>
        <Dismiss problem={problem} />
        {problem.file && <CodeAt location={problem} whole />}
        {problem.elementId && <a href={here(selecting(problem.elementId))}>Open the element that it is about</a>}
      </div>
    </Panel>
  );
}

function Diagnostics() {
  const [code, scan, opened] = [useParam('code'), useParam('scan'), useParam('problem')];
  const query = useData(ProblemList, { code, scan, first: PAGE, offset: useOffset() }, { keep: true });
  const open = query.data?.diagnostics.diagnostics.find((problem) => keyOf(problem) === opened);
  return (
    <Page
      title="Problems"
      about="What could not be read, where lineage may therefore be missing, and faults found in the estate itself."
      side={<Codes chosen={code} />}
      panel={open && <ProblemPanel problem={open} />}
    >
      <div className="box">
        <Loaded query={query}>
          {({ diagnostics: { total, diagnostics } }) =>
            total === 0 ? (
              <Empty icon={CircleCheck} title="No problems">
                Every scanned file was read without a warning{code && ' of this kind'}.
              </Empty>
            ) : (
              <>
                <Table
                  label="Problems"
                  rows={diagnostics}
                  isCurrent={(problem) => problem === open}
                  columns={[
                    {
                      title: 'Problem',
                      value: (problem) => problem.message,
                      cell: (problem) => (
                        <a className="element-link plain" href={here({ ...selecting(null), problem: keyOf(problem) })}>
                          <SeverityIcon severity={problem.severity} />
                          <span className="break">{problem.message}</span>
                        </a>
                      ),
                      className: 'prose',
                    },
                    {
                      title: 'File',
                      value: (problem) => problem.file,
                      cell: ({ file }) => (
                        <span title={file ?? undefined}>{file?.replace(/^.+(?=(\/[^/]+){2}$)/, '…')}</span>
                      ),
                      className: 'muted small break',
                    },
                    { title: 'Line', value: (problem) => problem.line, className: 'muted figure' },
                  ]}
                />
                <Pager total={total} />
              </>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

export function Problems() {
  const asked = useParam('list');
  const own = STEWARDSHIP.find(({ name }) => name === asked);
  if (own) {
    return (
      <Page title={own.title} about={own.about} actions={own.actions} side={<Codes chosen={own.name} />}>
        {own.body}
      </Page>
    );
  }
  const list = REASONS.find(({ reason }) => reason.toLowerCase() === asked);
  if (!list) return <Diagnostics />;
  return (
    <Page title={list.title} about={list.about} side={<Codes chosen={list.reason} />}>
      <Unused reason={list.reason} />
    </Page>
  );
}
