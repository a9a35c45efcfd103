import { FolderSearch, Network } from 'lucide-react';
import { useEffect, useMemo, type ReactNode } from 'react';
import { Overview, ProblemCounts, ProjectFacts, Projects, type ProjectFactsQuery } from '../api/generated';
import { useData } from '../api/hooks';
import { change, href, useParam, useProject } from '../app/address';
import { Page } from '../app/Page';
import { Diagram } from '../diagram/Diagram';
import { useDiagramPanel } from '../diagram/panels';
import { FRESH_PICTURE, useScene } from '../diagram/useScene';
import { merge } from '../graph/answer';
import type { Wire } from '../graph/scene';
import { Box, Meter, Segmented } from '../ui/controls';
import { KindIcon } from '../ui/elements';
import { ExportMenu } from '../ui/ExportMenu';
import { RunBadge } from '../ui/RunBadge';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded } from '../ui/states';
import { capital, count, number, plural, spaced, when } from '../ui/words';

type Project = NonNullable<ProjectFactsQuery['project']>;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const edgeCount = (wire: Wire) => number(sum(wire.links.map((link) => link.count)));

function Figure({
  name,
  value,
  to,
  share,
  children,
}: {
  name: string;
  value: string;
  to: string;
  share?: number;
  children: ReactNode;
}) {
  return (
    <a className="box figure-box" href={to}>
      <span className="muted">{name}</span>
      <strong>{value}</strong>
      {share !== undefined && <Meter share={share} />}
      <span className="muted small">{children}</span>
    </a>
  );
}

/** How much was understood. A share is rounded down, so that 100% means all. */
function Understood({ project }: { project: Project }) {
  const problems = useData(ProblemCounts, {}).data?.diagnostics.counts ?? [];
  const [objects, external] = [
    sum(project.counts.map((kind) => kind.count)),
    sum(project.counts.map((kind) => kind.external)),
  ];
  const summaries = project.scans.map(
    ({ lastRun }) => lastRun?.summary as { unrecognised?: Record<string, number> } | null | undefined,
  );
  const unrecognised = sum(summaries.flatMap((summary) => Object.values(summary?.unrecognised ?? {})));
  const documents = sum(project.scans.map((scan) => scan.documents));
  const warnings = problems.filter(({ severity }) => severity !== 'INFO');
  const defined = objects === 0 ? 0 : 1 - external / objects;
  return (
    <div className="figures">
      <Figure name="Objects" value={number(objects)} to={href('/browse')}>
        {count(project.elementCount, 'element')} joined by {count(project.edgeCount, 'edge')}
      </Figure>
      <Figure
        name="Files read"
        value={number(documents)}
        to={href('/browse')}
        share={documents / Math.max(1, documents + unrecognised)}
      >
        {unrecognised === 0 ? 'Every file was recognised' : `${number(unrecognised)} more not recognised`}
      </Figure>
      <Figure name="Defined in the scans" value={`${Math.floor(defined * 100)}%`} to={href('/sources')} share={defined}>
        {count(external, 'external source')}
      </Figure>
      <Figure name="Warnings" value={number(sum(warnings.map((code) => code.count)))} to={href('/problems')}>
        {warnings.length === 0
          ? 'No reader reported a gap'
          : `Of ${count(warnings.length, 'kind')}; lineage may be missing there`}
      </Figure>
    </div>
  );
}

function Holdings({ project: { counts, scans } }: { project: Project }) {
  const scan = scans.length === 1 ? scans[0]!.name : undefined;
  return (
    <div className="columns">
      <Box title="Objects">
        <ul className="list kind-counts">
          {[...counts]
            .sort((a, b) => b.count - a.count)
            .map(({ kind, count }) => (
              <li key={kind}>
                <SideLink
                  to={href('/browse', scan ? { scan, kind } : {})}
                  icon={<KindIcon kind={kind} />}
                  text={capital(plural(spaced(kind)))}
                  count={count}
                />
              </li>
            ))}
        </ul>
      </Box>
      <Box title="Scans">
        <ul className="list">
          {scans.map(({ name, documents, succeededAt, lastRun }) => (
            <li key={name}>
              <a className="item" href={href('/browse', { scan: name })} title={lastRun?.error ?? undefined}>
                <span className="grow clip strong">{name}</span>
                <span className="muted small">
                  {[count(documents, 'file'), when(succeededAt)].filter(Boolean).join(' · ')}
                </span>
                {lastRun && <RunBadge status={lastRun.status} />}
              </a>
            </li>
          ))}
        </ul>
      </Box>
    </div>
  );
}

function Estate({ project }: { project: Project }) {
  const schemas = useParam('by') === 'schema';
  const query = useData(Overview, { schemas });
  const overview = query.data?.overview;
  const answer = useMemo(() => {
    // A database whose schemas are all drawn needs no box of its own, unless an edge ends there.
    const { elements = [], edges = [] } = overview ?? {};
    const holders = new Set(elements.map(({ parentId }) => parentId));
    return merge([{ elements: elements.filter(({ id }) => !holders.has(id)), containers: elements, edges }]);
  }, [overview]);
  const scene = useScene(answer);
  const grain = (
    <Segmented
      label="Grain"
      value={schemas}
      options={[
        [false, 'Systems'],
        [true, 'Schemas'],
      ]}
      onChange={(on) => change({ ...FRESH_PICTURE, by: on && 'schema' })}
    />
  );
  return (
    <Page
      title="Overview"
      about={`The project ${project.name}${project.updatedAt ? `, as of ${when(project.updatedAt)}` : ''}`}
      actions={<ExportMenu name={project.name} source={['project', {}]} />}
      panel={useDiagramPanel(answer, scene)}
    >
      <Understood project={project} />
      <Box title="Flows between systems" action={grain}>
        <div className="overview">
          <Loaded query={query}>
            {() =>
              scene.cards.length === 0 ? (
                <Empty icon={Network} title="No flows between systems">
                  Try Schemas, or scan the loads and reports that use these databases.
                </Empty>
              ) : (
                <Diagram answer={answer} scene={scene} picture={`${schemas}`} caption={edgeCount} inPage />
              )
            }
          </Loaded>
        </div>
      </Box>
      <Holdings project={project} />
    </Page>
  );
}

export function Home() {
  const query = useData(ProjectFacts, {}, { poll: (data) => (data?.project?.elementCount ? false : 3000) });
  // With no project named and nothing in the default one, the user can only have come for another.
  const idle = useProject() === undefined && query.isSuccess && !query.data.project?.scans.length;
  const projects = useData(Projects, {}).data?.projects;
  const other = idle ? projects?.find(({ elementCount }) => elementCount > 0)?.name : undefined;
  useEffect(() => {
    if (other) change({ project: other }, { replace: true });
  }, [other]);
  return (
    <Loaded query={query}>
      {({ project }) =>
        project?.scans.length ? (
          <Estate project={project} />
        ) : (
          <Empty icon={FolderSearch} title={project ? 'Nothing is scanned yet' : 'No such project'}>
            {project ? (
              <>
                Run <code>lineal scan PATH</code> on a folder of SQL, packages, models and reports, or add a scan under{' '}
                <a href={href('/admin')}>Admin</a>.
              </>
            ) : (
              'Choose another in the menu at the top, or ask an administrator for access.'
            )}
          </Empty>
        )
      }
    </Loaded>
  );
}
