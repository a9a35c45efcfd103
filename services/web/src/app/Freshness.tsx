/** When the project's scans last succeeded, on every screen. */
import { CalendarClock } from 'lucide-react';
import { Freshness, SetScanMaxAge } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { Menu } from '../ui/controls';
import { FormButton, Input } from '../ui/forms';
import { Notice } from '../ui/states';
import { when } from '../ui/words';
import { href } from './address';

const useFreshness = () => useData(Freshness, {}, { poll: () => 60_000 }).data?.freshness;

const WRONG: Record<string, string> = {
  FAILED: 'failed last time',
  REFUSED: 'was refused last time',
  OVERDUE: 'is overdue',
};

/** An answer from a scan that has stopped updating looks as good as any other, so it has to be said. */
export function Staleness() {
  const stale = useFreshness()?.scans.filter(({ state }) => state !== 'FRESH') ?? [];
  if (stale.length === 0) return null;
  return (
    <section className="stale" aria-label="Scans that are not current" tabIndex={0}>
      {stale.map(({ name, state, succeededAt, message }) => (
        <Notice key={name} tone="warn">
          The scan {name} {WRONG[state]}
          {succeededAt && `, so it is shown as of ${when(succeededAt)}`}. {message}
        </Notice>
      ))}
    </section>
  );
}

/** A scan with no schedule, such as an upload from CI, becomes overdue only by its age. */
export function MaxAgeButton({ name }: { name: string }) {
  const [set, scan] = [useAction(SetScanMaxAge), useFreshness()?.scans.find((scan) => scan.name === name)];
  return (
    <FormButton
      title={`Greatest age of ${name}`}
      icon={CalendarClock}
      submit="Save"
      onSubmit={(entered) => set.mutateAsync({ name, minutes: Number(entered.text('minutes')) || null })}
    >
      <Input
        label="Minutes"
        name="minutes"
        type="number"
        min={1}
        defaultValue={scan?.maxAgeMinutes ?? ''}
        hint="The scan is overdue this long after its last success. Leave it empty for no limit."
      />
    </FormButton>
  );
}

export function FreshnessMenu() {
  const freshness = useFreshness();
  if (!freshness?.succeededAt) return null;
  return (
    <Menu
      label={`Current as of ${when(freshness.succeededAt)}`}
      face={null}
      icon={CalendarClock}
      className="quiet icon"
    >
      <h3>When each scan last succeeded</h3>
      {freshness.scans.map(({ name, succeededAt, commit }) => (
        <a key={name} className="item" href={href('/browse', { scan: name })}>
          <span className="grow clip">{name}</span>
          <span className="muted small">
            {[commit?.slice(0, 12), when(succeededAt) || 'Never'].filter(Boolean).join(' · ')}
          </span>
        </a>
      ))}
    </Menu>
  );
}
