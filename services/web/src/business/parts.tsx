/** What the Business tab and the glossary share. */
import { useId, type ComponentProps, type ReactNode } from 'react';
import { Terms, type ReviewStatus } from '../api/generated';
import { useData } from '../api/hooks';
import { href } from '../app/address';
import { KindIcon } from '../ui/elements';
import { Input, Select } from '../ui/forms';
import { label, when } from '../ui/words';

const TONES: Record<ReviewStatus, string> = {
  NONE: '',
  UNDER_REVIEW: 'accent',
  APPROVED: 'good',
  FLAGGED: 'bad',
  DEPRECATED: 'warn',
};

export const STATUSES = (Object.keys(TONES) as ReviewStatus[]).map(
  (status) => [status, status === 'NONE' ? 'Not reviewed' : label(status)] as const,
);

export function StatusBadge({ status }: { status: ReviewStatus | undefined }) {
  return status && status !== 'NONE' && <span className={`badge ${TONES[status]}`}>{label(status)}</span>;
}

export const StatusSelect = ({ status }: { status: ReviewStatus | undefined }) => (
  <Select label="Review status" name="status" defaultValue={status} options={STATUSES} />
);

export const Changed = ({ updatedBy, updatedAt }: { updatedBy: string; updatedAt: string | null }) => (
  <p className="muted small">
    Last changed by {updatedBy}, {when(updatedAt)}
  </p>
);

export function TermChips({ terms, action }: { terms: readonly string[]; action?: (term: string) => ReactNode }) {
  return (
    <ul className="row wrap tight">
      {terms.map((term) => (
        <li key={term} className="chip">
          <a className="element-link" href={href('/glossary', { term })}>
            <KindIcon kind="term" />
            <span className="break">{term}</span>
          </a>
          {action?.(term)}
        </li>
      ))}
    </ul>
  );
}

/** A text box that offers the glossary's terms, and takes a new one too. */
export function TermInput(props: ComponentProps<typeof Input>) {
  const id = useId();
  const terms = useData(Terms, {}).data?.terms.terms ?? [];
  return (
    <>
      <Input list={id} {...props} />
      <datalist id={id}>
        {terms.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
