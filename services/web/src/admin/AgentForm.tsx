import { ChevronRight, Pencil } from 'lucide-react';
import { useId, useState } from 'react';
import { RunScan, SaveAgent, type AgentsQuery } from '../api/generated';
import { useAction } from '../api/hooks';
import { Segmented } from '../ui/controls';
import { Checkbox, FormButton, Input, TextArea, type Entered } from '../ui/forms';

export type Agent = AgentsQuery['agents'][number];

const NUMBERS = [
  ['sampleAbove', 'Sample above (rows)', 200_000],
  ['samplePercent', 'Sample size (%)', 20],
  ['identifyRows', 'Values to classify by', 10_000],
  ['topValues', 'Top and bottom values', 20],
  ['categories', 'Most categories', 20],
  ['timeoutSeconds', 'Timeout (seconds)', 300],
] as const;

interface Props {
  agent?: Agent;
  connections: string[];
}

function SourceFields({ agent, connections }: Props) {
  const [database, setDatabase] = useState(agent ? agent.connection !== null : connections.length > 0);
  const list = useId();
  const sources = [
    [true, 'A database'],
    [false, 'A folder of data files'],
  ] as const;
  return (
    <>
      <div>
        <Segmented label="What it reads" value={database} options={sources} onChange={setDatabase} />
      </div>
      {database ? (
        <Input
          key="connection"
          label="Connection"
          name="connection"
          list={list}
          defaultValue={agent?.connection ?? connections[0]}
          hint="Its name under [connections] in a worker’s settings. The password stays there."
          required
        />
      ) : (
        <Input
          key="path"
          label="Folder"
          name="path"
          defaultValue={agent?.path ?? ''}
          hint="On a worker’s machine, under a folder that the server’s settings allow."
          required
        />
      )}
      <datalist id={list}>
        {connections.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

const settingsOf = ({ text, optional, lines }: Entered) => ({
  connection: optional('connection'),
  path: optional('path'),
  description: text('description'),
  region: text('region'),
  locale: text('locale'),
  include: lines('include'),
  exclude: lines('exclude'),
  ...Object.fromEntries(NUMBERS.map(([name, , usual]) => [name, Number(optional(name) ?? usual)])),
});

export function AgentForm({ agent, connections, taken = [] }: Props & { taken?: string[] }) {
  const [save, run] = [useAction(SaveAgent), useAction(RunScan)];
  async function submit(entered: Entered) {
    const name = agent?.name ?? entered.text('name');
    if (taken.includes(name)) throw new Error(`There is an agent named ${name} already.`);
    await save.mutateAsync({ name, settings: settingsOf(entered) });
    if (entered.has('run')) await run.mutateAsync({ name });
  }
  return (
    <FormButton
      title={agent ? `Edit ${agent.name}` : 'New agent'}
      icon={agent && Pencil}
      className="primary"
      submit="Save"
      onSubmit={submit}
    >
      {!agent && <Input label="Name" name="name" required />}
      <SourceFields agent={agent} connections={connections} />
      <Input label="Description" name="description" defaultValue={agent?.description ?? ''} />
      <div className="field-pairs">
        <Input label="Region" name="region" defaultValue={agent?.region ?? ''} placeholder="Such as EU" />
        <Input label="Locale" name="locale" defaultValue={agent?.locale ?? ''} placeholder="Such as de-DE" />
      </div>
      {/* Not a Disclosure, because these fields must be in the form while it is closed. */}
      <details className="step">
        <summary>
          <ChevronRight />
          Selection and sampling
        </summary>
        <div className="field-pairs">
          <TextArea
            label="Include"
            name="include"
            rows={2}
            defaultValue={agent?.include.join('\n')}
            placeholder="Globs, one a line"
          />
          <TextArea label="Exclude" name="exclude" rows={2} defaultValue={agent?.exclude.join('\n')} />
          {NUMBERS.map(([name, label, usual]) => (
            <Input key={name} label={label} name={name} type="number" defaultValue={agent?.[name] ?? usual} />
          ))}
        </div>
      </details>
      <Checkbox label="Run it now" name="run" defaultChecked={!agent} />
    </FormButton>
  );
}
