/** What a screen shows when it has nothing else to: each says what to do next. */
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, Inbox, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client';

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, action, children }: EmptyProps) {
  return (
    <div className="state">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading() {
  return (
    <div className="state loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

const ADVICE: Record<string, [title: string, advice: string]> = {
  OFFLINE: ['No connection', 'Check that lineal serve is still running.'],
  NOT_FOUND: ['Not found', 'It may have been renamed or removed since this link was made; search for it by name.'],
  FORBIDDEN: ['Not allowed', 'An administrator can give you access.'],
  UPDATING: ['The project is being updated', 'Try again in a moment.'],
};

export function Failure({ error, retry }: { error: Error; retry: () => unknown }) {
  const [title, advice] = (error instanceof ApiError && ADVICE[error.code]) || ['That did not work', ''];
  const action = (
    <button className="button" onClick={() => void retry()}>
      Try again
    </button>
  );
  return (
    <Empty icon={CircleAlert} title={title} action={action}>
      <span role="alert">{error.message}</span>
      <br />
      {advice}
    </Empty>
  );
}

export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.error) return <Failure error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

export function Notice({ tone, children }: { tone?: 'warn' | 'bad'; children: ReactNode }) {
  return (
    <div className={`notice ${tone ?? ''}`} role={tone === 'bad' ? 'alert' : undefined}>
      {tone ? <TriangleAlert /> : <Info />}
      <div className="grow lines">{children}</div>
    </div>
  );
}
