import type { RunStatus } from '../api/generated';

const LOOKS: Record<RunStatus, [tone: string, text: string]> = {
  QUEUED: ['', 'Queued'],
  RUNNING: ['accent', 'Running'],
  SUCCEEDED: ['good', 'Succeeded'],
  SUCCEEDED_WITH_WARNINGS: ['warn', 'Warnings'],
  FAILED: ['bad', 'Failed'],
  REFUSED: ['bad', 'Refused'],
  CANCELLED: ['', 'Cancelled'],
};

export function RunBadge({ status }: { status: RunStatus }) {
  const [tone, text] = LOOKS[status];
  return <span className={`badge ${tone}`}>{text}</span>;
}
