import { Check, Database, FolderOpen, Play, Radar } from 'lucide-react';
import { Agents as AgentList, CancelRun, DeleteScan, RunScan } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { href } from '../app/address';
import { Disclosure } from '../panel/Steps';
import { Box, Meter } from '../ui/controls';
import { attempt } from '../ui/feedback';
import { RemoveButton } from '../ui/forms';
import { RunBadge } from '../ui/RunBadge';
import { Empty, Loaded, Notice } from '../ui/states';
import { Table } from '../ui/Table';
import { count, number, when } from '../ui/words';
import { AgentForm, type Agent } from './AgentForm';
import { isActive, seconds, useRefreshAfter } from './Scans';

type Run = Agent['runs'][number];

const isBusy = (agents: Agent[] = []) => agents.some(({ runs }) => runs.some(isActive));

/** The two steps of a run that is under way. Storing and writing the graph end the second. */
function Steps({ run: { progress } }: { run: Run }) {
  const at = !progress ? -1 : progress.step === 'Crawling' || progress.step === 'Reading' ? 0 : 1;
  return (
    <ol className="agent-steps" aria-label="Progress">
      {['Crawl', 'Analyse'].map((name, index) => {
        const { step = '', done = 0, total = 0 } = progress ?? {};
        const now = total > 0 ? `${step}, ${number(done)} of ${number(total)}` : step;
        return (
          <li key={name} className="stack tight" aria-current={index === at ? 'step' : undefined}>
            <div className="row">
              <span className="strong grow">{name}</span>
              {index < at && <Check />}
              <span className="muted small">{index < at ? 'Done' : index === at ? now : 'Waiting'}</span>
            </div>
            <Meter
              share={index < at ? 1 : index === at ? Math.max(0.04, done / (total || 1)) : 0}
              tone={index < at ? 'good' : ''}
            />
          </li>
        );
      })}
    </ol>
  );
}

function History({ name, runs }: Agent) {
  return (
    <Table
      label={`Runs of ${name}`}
      rows={runs}
      columns={[
        { title: 'Asked', value: (run) => run.queuedAt, cell: (run) => when(run.queuedAt), className: 'nowrap' },
        { title: 'By', value: (run) => run.startedBy, className: 'muted' },
        { title: 'State', value: (run) => run.status, cell: (run) => <RunBadge status={run.status} /> },
        { title: 'Seconds', value: seconds, cell: (run) => seconds(run)?.toFixed(1), className: 'figure' },
        {
          title: 'Outcome',
          value: (run) =>
            run.error ??
            [...(run.summaryText?.split('\n') ?? []), ...run.notes]
              .filter((line) => line && !line.endsWith(': nothing'))
              .join('\n'),
          className: 'muted small lines',
        },
      ]}
    />
  );
}

function Card({ agent, connections }: { agent: Agent; connections: string[] }) {
  const [start, cancel, remove] = [useAction(RunScan), useAction(CancelRun), useAction(DeleteScan)];
  const { name, connection, runs } = agent;
  const [active, last] = [runs.findLast(isActive), runs[0]];
  const unreachable = connection && !connections.some((own) => own.toLowerCase() === connection.toLowerCase());
  return (
    <article className="agent stack" aria-label={name}>
      <div className="row wrap">
        <span className="tile">{connection ? <Database /> : <FolderOpen />}</span>
        <div className="grow">
          <div className="row wrap">
            <h3 className="break">{name}</h3>
            {last && <RunBadge status={(active ?? last).status} />}
            {[agent.region, agent.locale].map(
              (text, index) =>
                text && (
                  <span key={index} className="badge">
                    {text}
                  </span>
                ),
            )}
          </div>
          <div className="muted small break">{connection ? `Connection ${connection}` : agent.path}</div>
        </div>
        {active ? (
          <button className="button compact" onClick={() => attempt(cancel.mutateAsync({ id: active.id }))}>
            Cancel
          </button>
        ) : (
          <button
            className="button compact"
            aria-label={`Run ${name}`}
            onClick={() => attempt(start.mutateAsync({ name }))}
          >
            <Play />
            Run
          </button>
        )}
        <AgentForm agent={agent} connections={connections} />
        <RemoveButton what={`the agent ${name}`} onRemove={() => remove.mutateAsync({ name })}>
          Its elements, profiles and schedules leave the project. What people wrote and ruled is kept.
        </RemoveButton>
      </div>
      {agent.description && <p className="break">{agent.description}</p>}
      {agent.succeededAt && (
        <p className="muted">
          <a href={href('/browse', { scan: name })}>{count(agent.assets, 'asset')}</a> and{' '}
          {count(agent.profiles, 'profile')}, as of {when(agent.succeededAt)}
        </p>
      )}
      {unreachable && (
        <Notice tone="warn">
          No worker that is running has the connection {connection}. Add it under [connections] in a worker’s settings.
        </Notice>
      )}
      {active && <Steps run={active} />}
      {!active && !unreachable && last?.error && <Notice tone="bad">{last.error}</Notice>}
      {!active && last && last.notes.length > 0 && (
        <Notice tone="warn">
          {last.notes.slice(0, 3).join('\n')}
          {last.notes.length > 3 && `\nThe history has ${number(last.notes.length - 3)} more.`}
        </Notice>
      )}
      {last && (
        <Disclosure summary={`History: ${count(runs.length, 'run')}`}>
          <History {...agent} />
        </Disclosure>
      )}
    </article>
  );
}

export function Agents() {
  const query = useData(AgentList, {}, { poll: (data) => (isBusy(data?.agents) ? 500 : 10_000) });
  useRefreshAfter(isBusy(query.data?.agents));
  const { agents = [], connections = [] } = query.data ?? {};
  return (
    <Box
      title="Discovery agents"
      action={<AgentForm connections={connections} taken={agents.map(({ name }) => name)} />}
    >
      <Loaded query={query}>
        {() =>
          agents.length === 0 ? (
            <Empty icon={Radar} title="No agents yet">
              An agent crawls a database or a folder of data files, profiles each table and finds the personal data in
              it.
            </Empty>
          ) : (
            agents.map((agent) => <Card key={agent.name} agent={agent} connections={connections} />)
          )
        }
      </Loaded>
    </Box>
  );
}
