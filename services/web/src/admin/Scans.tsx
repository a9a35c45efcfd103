import { FolderSearch, Pencil, Play, RefreshCw } from 'lucide-react';
import { useEffect, useRef } from 'react';
import {
  CancelRun,
  DeleteScan,
  Runs as RunList,
  RunScan,
  Scans as ScanList,
  UpdateProject,
  type RunFragment,
  type ScansQuery,
} from '../api/generated';
import { cache, useAction, useData } from '../api/hooks';
import { here, href } from '../app/address';
import { MaxAgeButton } from '../app/Freshness';
import { Box, IconButton } from '../ui/controls';
import { selecting } from '../ui/elements';
import { attempt } from '../ui/feedback';
import { Checkbox, FormButton, Input, RemoveButton, Select, TextArea } from '../ui/forms';
import { RunBadge } from '../ui/RunBadge';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { label, number, when } from '../ui/words';

type Scan = NonNullable<ScansQuery['project']>['scans'][number];

const DIALECTS = [
  'tsql',
  'postgres',
  'mysql',
  'oracle',
  'snowflake',
  'bigquery',
  'redshift',
  'databricks',
  'duckdb',
  'teradata',
  'sqlite',
];

export const isActive = (run: RunFragment) => run.status === 'QUEUED' || run.status === 'RUNNING';

/** When the last run ends, everything else is out of date. */
export function useRefreshAfter(active: boolean) {
  const wasActive = useRef(false);
  useEffect(() => {
    if (wasActive.current && !active) void cache.invalidateQueries();
    wasActive.current = active;
  }, [active]);
}

/** The project's runs, followed closely while one is going. */
function useRuns() {
  const query = useData(RunList, {}, { poll: (data) => (data?.runs.some(isActive) ? 700 : 10_000) });
  useRefreshAfter(query.data?.runs.some(isActive) ?? false);
  return query;
}

function RunState({ run }: { run: RunFragment }) {
  const { progress, error } = run;
  const step =
    progress &&
    isActive(run) &&
    label(progress.step) + (progress.total > 0 ? `, ${number(progress.done)} of ${number(progress.total)}` : '');
  return (
    <div className="row wrap">
      <RunBadge status={run.status} />
      <span className="muted small break">{step || error}</span>
    </div>
  );
}

function ScanForm({ scan }: { scan?: Scan }) {
  const run = useAction(RunScan);
  return (
    <FormButton
      title={scan ? `Edit ${scan.name}` : 'New scan'}
      icon={scan && Pencil}
      className="primary"
      submit="Save and run"
      onSubmit={(entered) =>
        run.mutateAsync({
          name: scan?.name ?? entered.optional('name'),
          path: entered.text('path'),
          include: entered.lines('include'),
          exclude: entered.lines('exclude'),
          dialect: entered.optional('dialect'),
          force: entered.has('force'),
        })
      }
    >
      <Input
        label="Folder or file"
        name="path"
        defaultValue={scan?.path ?? ''}
        hint="On the server, under a folder that its settings allow."
        required
      />
      {!scan && <Input label="Name" name="name" placeholder="The last name of the path" />}
      <Select
        label="SQL dialect"
        name="dialect"
        defaultValue={scan?.dialect ?? ''}
        options={[['', 'Let the files decide'], ...DIALECTS]}
      />
      <TextArea
        label="Include"
        name="include"
        rows={2}
        defaultValue={scan?.include.join('\n')}
        placeholder="Globs, one a line. By default, everything."
      />
      <TextArea label="Exclude" name="exclude" rows={2} defaultValue={scan?.exclude.join('\n')} />
      {scan && <Checkbox label="Go ahead even if this removes most of the scan" name="force" />}
    </FormButton>
  );
}

export function Scans() {
  const [query, runs] = [useData(ScanList, {}), useRuns().data?.runs];
  const [run, remove, update] = [useAction(RunScan), useAction(DeleteScan), useAction(UpdateProject)];
  const lastRun = (scan: Scan) => runs?.find((run) => run.scan === scan.name) ?? scan.lastRun;
  const actions = (
    <>
      <button className="button" disabled={update.isPending} onClick={() => attempt(update.mutateAsync({}))}>
        <RefreshCw />
        Update all
      </button>
      <ScanForm />
    </>
  );
  return (
    <Box title="Scans" action={actions}>
      <Loaded query={query}>
        {({ project }) =>
          project?.scans.length ? (
            <Table
              label="Scans"
              rows={project.scans}
              columns={[
                {
                  title: 'Name',
                  value: (scan) => scan.name,
                  cell: ({ name, path }) => (
                    <>
                      <a className="element-link" href={href('/browse', { scan: name })}>
                        {name}
                      </a>
                      <div className="muted small break">{path}</div>
                    </>
                  ),
                },
                { title: 'Files', value: (scan) => scan.documents, className: 'figure' },
                {
                  title: 'Warnings',
                  value: (scan) => scan.warnings,
                  cell: ({ name, warnings }) => <a href={href('/problems', { scan: name })}>{number(warnings)}</a>,
                  className: 'figure',
                },
                {
                  title: 'Last success',
                  value: (scan) => scan.succeededAt,
                  cell: (scan) => when(scan.succeededAt),
                  className: 'muted nowrap',
                },
                {
                  title: 'Last run',
                  value: (scan) => lastRun(scan)?.status,
                  cell: (scan) => lastRun(scan) && <RunState run={lastRun(scan)!} />,
                },
                {
                  title: 'Actions',
                  cell: (scan) => (
                    <div className="row tight">
                      <IconButton
                        icon={Play}
                        label={`Run ${scan.name}`}
                        className="compact"
                        onClick={() => attempt(run.mutateAsync({ name: scan.name }))}
                      />
                      {scan.path && <ScanForm scan={scan} />}
                      <MaxAgeButton name={scan.name} />
                      <RemoveButton
                        what={`the scan ${scan.name}`}
                        onRemove={() => remove.mutateAsync({ name: scan.name })}
                      >
                        Its elements and edges leave the project. What people wrote about them is kept, and returns if
                        they do.
                      </RemoveButton>
                    </div>
                  ),
                },
              ]}
            />
          ) : (
            <Empty icon={FolderSearch} title="No scans yet">
              A scan is a named folder of SQL, packages, models and reports. Add one to fill this project.
            </Empty>
          )
        }
      </Loaded>
    </Box>
  );
}

export const seconds = ({ startedAt, finishedAt }: RunFragment) =>
  startedAt && finishedAt ? (Date.parse(finishedAt) - Date.parse(startedAt)) / 1000 : null;

export function Runs() {
  const cancel = useAction(CancelRun);
  return (
    <Box title="Runs">
      <Loaded query={useRuns()}>
        {({ runs }) =>
          runs.length === 0 ? (
            <Empty title="No runs yet">Each time that a scan is run, it is listed here.</Empty>
          ) : (
            <Table
              label="Runs"
              rows={runs}
              columns={[
                {
                  title: 'Asked',
                  value: (run) => run.queuedAt,
                  cell: (run) => when(run.queuedAt),
                  className: 'nowrap',
                },
                { title: 'What', value: (run) => `${label(run.action)} ${run.scan}` },
                { title: 'By', value: (run) => run.startedBy, className: 'muted' },
                { title: 'State', value: (run) => run.status, cell: (run) => <RunState run={run} /> },
                { title: 'Seconds', value: seconds, cell: (run) => seconds(run)?.toFixed(1), className: 'figure' },
                { title: 'Summary', value: (run) => run.summaryText, className: 'muted small lines' },
                {
                  title: 'Actions',
                  cell: (run) =>
                    isActive(run) ? (
                      <button className="button compact" onClick={() => attempt(cancel.mutateAsync({ id: run.id }))}>
                        Cancel
                      </button>
                    ) : (
                      run.status.startsWith('SUCCEEDED') && (
                        <a className="button compact" href={here({ ...selecting(null), run: run.id })}>
                          Changes
                        </a>
                      )
                    ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Box>
  );
}
