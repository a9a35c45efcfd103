/** What stewards rule about edges and warnings: the buttons that do it, and the lists of what was done. */
import { Download, PencilLine } from 'lucide-react';
import { request } from '../api/client';
import {
  CorrectEdge,
  Corrections,
  CorrectionsFile,
  DismissWarning,
  ImportCorrections,
  UndoCorrection,
  type CorrectionFragment,
  type EdgeFragment,
  type ProblemFragment,
  type Verdict,
} from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { useProject } from '../app/address';
import { Section } from '../ui/controls';
import { qualified, type Named } from '../ui/elements';
import { attempt, save, toast } from '../ui/feedback';
import { PickerField } from '../ui/Finder';
import { FormButton, Input, TextArea } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { count, when } from '../ui/words';

const VERDICTS: Record<Verdict, [text: string, tone: string]> = {
  REJECT: ['Rejected', 'bad'],
  CONFIRM: ['Confirmed', 'good'],
  ADD: ['Added', 'accent'],
  DISMISS: ['Dismissed', ''],
};

export const FLOWS = new Set(['DERIVES', 'INFLUENCES', 'FEEDS']);

const Reason = () => <TextArea label="Reason" name="reason" required maxLength={2000} />;

const VerdictBadge = ({ verdict }: CorrectionFragment) => (
  <span className={`badge ${VERDICTS[verdict][1]}`}>{VERDICTS[verdict][0]}</span>
);

function Undo({ id, subject }: CorrectionFragment) {
  const undo = useAction(UndoCorrection);
  if (!useRights().stewards) return null;
  return (
    <FormButton
      title="Undo the correction"
      text="Undo"
      className="compact"
      submit="Undo"
      onSubmit={() => undo.mutateAsync({ id })}
    >
      <p className="break">{subject}</p>
      <p className="muted">It will again be as the scanned code has it.</p>
    </FormButton>
  );
}

function Ruling({ correction, named }: { correction: CorrectionFragment; named?: boolean }) {
  const { subject, reason, updatedBy, updatedAt, problem } = correction;
  return (
    <div className="stack tight">
      <div className="row">
        <VerdictBadge {...correction} />
        <span className="grow muted small">
          by {updatedBy}, {when(updatedAt)}
        </span>
        <Undo {...correction} />
      </div>
      {named && <p className="small break">{subject}</p>}
      <p className="lines break">{reason}</p>
      {problem && <p className="muted small">No effect. {problem}</p>}
    </div>
  );
}

function AddSource({ to }: { to: Named }) {
  const correct = useAction(CorrectEdge);
  return (
    <FormButton
      title={`Add a source of ${qualified(to)}`}
      text="Add a source"
      className="compact"
      submit="Add"
      onSubmit={({ text }) =>
        text('from')
          ? correct.mutateAsync({ verdict: 'ADD', from: text('from'), to: to.id, reason: text('reason') })
          : Promise.reject(new Error('Choose where the data comes from.'))
      }
    >
      <PickerField label="Where the data comes from" name="from" />
      <Reason />
    </FormButton>
  );
}

/** Who ruled on an edge and why, and for a steward what else can be done about it. */
export function EdgeRulings({ edge, from, to }: { edge: EdgeFragment; from?: Named; to?: Named }) {
  const [{ stewards }, correct] = [useRights(), useAction(CorrectEdge)];
  const around = useData(Corrections, edge.manual ? { element: edge.to } : null).data?.corrections;
  const own = around?.find((one) => one.from === edge.from && one.to === edge.to);
  if (!FLOWS.has(edge.type) || !from || !to) return null;
  const button = (verdict: Verdict, text: string, effect: string) => (
    <FormButton
      title={`${text} ${qualified(from)} → ${qualified(to)}`}
      text={text}
      className="compact"
      submit={text}
      danger={verdict === 'REJECT'}
      onSubmit={(entered) => correct.mutateAsync({ verdict, from: from.id, to: to.id, reason: entered.text('reason') })}
    >
      <p className="muted">{effect}</p>
      <Reason />
    </FormButton>
  );
  const columns = edge.type === 'FEEDS' ? ', and so will every edge between their columns' : '';
  return (
    <>
      {own && <Ruling correction={own} />}
      {edge.manual && around && !own && (
        <p className="muted small">It follows from a correction of another edge, or from a file of corrections.</p>
      )}
      {stewards && (
        <div className="row wrap tight">
          {!edge.manual && button('CONFIRM', 'Confirm', 'It will be marked as manual, and no longer be a guess.')}
          {(!edge.manual || own?.verdict === 'CONFIRM') &&
            button('REJECT', 'Reject', `It will be left out of all lineage${columns}, until this is undone.`)}
          <AddSource to={to} />
        </div>
      )}
    </>
  );
}

/** The corrections around an element. A rejected edge is in no picture, so this is where it is found again. */
export function ElementRulings({ element }: { element: Named & { level: string } }) {
  const { stewards } = useRights();
  const isEnd = element.level !== 'SYSTEM';
  const corrections = useData(Corrections, isEnd ? { element: element.id } : null).data?.corrections ?? [];
  if (!isEnd || (corrections.length === 0 && !stewards)) return null;
  return (
    <Section title="Corrections" action={stewards && <AddSource to={element} />}>
      {corrections.map((correction) => (
        <Ruling key={correction.id} correction={correction} named />
      ))}
    </Section>
  );
}

export function Dismiss({ problem: { scan, file, line, code, message, severity } }: { problem: ProblemFragment }) {
  const dismiss = useAction(DismissWarning);
  if (!useRights().stewards || severity === 'ERROR' || code === 'unmatched-correction') return null;
  return (
    <div className="row">
      <FormButton
        title="Dismiss the warning"
        text="Dismiss"
        className="compact"
        submit="Dismiss"
        onSubmit={({ text }) => dismiss.mutateAsync({ scan, file, line, code, message, reason: text('reason') })}
      >
        <p className="muted">It stays away for as long as it says the same about the same line of code.</p>
        <Reason />
      </FormButton>
    </div>
  );
}

export function CorrectionFiles() {
  const [project, load] = [useProject(), useAction(ImportCorrections)];
  async function download() {
    const { correctionsFile } = await request(CorrectionsFile, { project });
    save('lineal.corrections.json', new Blob([correctionsFile], { type: 'application/json' }));
  }
  async function upload(file: File) {
    const made = (await load.mutateAsync({ text: await file.text() })).importCorrections;
    const idle = made.filter(({ problem }) => problem).length;
    toast(`Imported ${count(made.length, 'correction')}${idle > 0 ? `, ${idle} with no effect here` : ''}`);
  }
  return (
    <div className="row tight">
      <button className="button" onClick={() => attempt(download())}>
        <Download />
        Export
      </button>
      {useRights().stewards && (
        <FormButton
          title="Import corrections"
          text="Import"
          submit="Import"
          onSubmit={({ file }) => upload(file('file'))}
        >
          <Input label="File" name="file" type="file" accept=".json" required />
        </FormButton>
      )}
    </div>
  );
}

export function CorrectionList() {
  return (
    <div className="box">
      <Loaded query={useData(Corrections, {})}>
        {({ corrections }) =>
          corrections.length === 0 ? (
            <Empty icon={PencilLine} title="No corrections">
              A steward rejects, confirms or adds an edge in its panel, and dismisses a warning in the list of problems.
            </Empty>
          ) : (
            <Table
              label="Corrections"
              rows={corrections}
              columns={[
                { title: 'Ruling', value: ({ verdict }) => verdict, cell: (one) => <VerdictBadge {...one} /> },
                {
                  title: 'Edge or warning',
                  value: ({ subject }) => subject,
                  cell: ({ subject, problem }) => (
                    <>
                      {subject}
                      {problem && (
                        <p className="muted small">
                          <span className="badge warn">no effect</span> {problem}
                        </p>
                      )}
                    </>
                  ),
                  className: 'break prose',
                },
                { title: 'Reason', value: ({ reason }) => reason, className: 'muted break prose' },
                { title: 'By', value: ({ updatedBy }) => updatedBy, className: 'muted' },
                {
                  title: 'When',
                  value: ({ updatedAt }) => updatedAt,
                  cell: ({ updatedAt }) => when(updatedAt),
                  className: 'muted small nowrap',
                },
                { title: 'Actions', cell: (one) => <Undo {...one} /> },
              ]}
            />
          )
        }
      </Loaded>
    </div>
  );
}
