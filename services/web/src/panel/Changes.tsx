/** What runs changed, for an element's History tab and for a run. */
import { History as HistoryIcon } from 'lucide-react';
import { History, RunChanges, type ChangeFragment, type ChangeGrade, type RecordFragment } from '../api/generated';
import { useData } from '../api/hooks';
import { change } from '../app/address';
import { Section } from '../ui/controls';
import { KindIcon, type Named } from '../ui/elements';
import { Empty, Loaded } from '../ui/states';
import { label, when } from '../ui/words';
import { ElementList } from './ElementList';
import { Panel } from './Panel';
import { Disclosure } from './Steps';

const TONES: Record<ChangeGrade, string> = { SAFE: 'good', CHANGES_VALUES: 'warn', BREAKS: 'bad' };

/** A record has no name of its own, only its dotted one. */
export const named = (record: RecordFragment): Named => ({ ...record, name: record.path });

function Change({ element, action, grade, time, scan, notes, broken, affected, truncated }: ChangeFragment) {
  const summary = (
    <>
      <KindIcon kind={element.kind} />
      <span className="grow break">
        {element.path}
        <span className="muted small">
          {' '}
          {action} {when(time)}
        </span>
      </span>
      <span className={`badge ${TONES[grade]}`}>{label(grade)}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <p className="lines">{[...notes, scan && `Found by a run of ${scan}.`].filter(Boolean).join('\n')}</p>
      {broken.length > 0 && (
        <Section title="Breaks">
          <ElementList elements={broken.map(named)} />
        </Section>
      )}
      {affected.length > 0 && (
        <Section title={truncated ? 'Affects, among others' : 'Affects'}>
          <ElementList
            elements={affected.map(({ element, rowsOnly }) => ({ ...named(element), rowsOnly }))}
            note={({ rowsOnly }) => rowsOnly && 'rows only'}
          />
        </Section>
      )}
    </Disclosure>
  );
}

function ChangeList({ changes }: { changes: ChangeFragment[] }) {
  if (changes.length === 0) {
    return (
      <Empty icon={HistoryIcon} title="No changes">
        Each run after a project’s first records what it changed, and what that affects.
      </Empty>
    );
  }
  return (
    <div className="stack tight">
      {changes.map((one, index) => (
        <Change key={index} {...one} />
      ))}
    </div>
  );
}

export function HistoryTab({ element: { id } }: { element: Named }) {
  return <Loaded query={useData(History, { id })}>{({ history }) => <ChangeList changes={history} />}</Loaded>;
}

export function RunPanel({ run }: { run: string }) {
  return (
    <Panel title="What the run changed" subtitle="The gravest first" onClose={() => change({ run: null })}>
      <Loaded query={useData(RunChanges, { run })}>{({ runChanges }) => <ChangeList changes={runChanges} />}</Loaded>
    </Panel>
  );
}
