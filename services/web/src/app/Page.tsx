import { useEffect, type ReactNode } from 'react';
import { TermPanel } from '../business/TermPanel';
import { termOf } from '../graph/answer';
import { ElementPanel } from '../panel/ElementPanel';
import { useParam } from './address';

export function useTitle(title: string) {
  useEffect(() => void (document.title = `${title} · lineal`), [title]);
}

/** A screen with a panel beside it: `panel`, or else that of the element that the address selects. */
export function WithPanel({ panel, children }: { panel?: ReactNode; children: ReactNode }) {
  const selected = useParam('select');
  const term = selected && termOf(selected);
  return (
    <div className="with-panel">
      {children}
      {term ? <TermPanel name={term} /> : selected ? <ElementPanel id={selected} /> : panel}
    </div>
  );
}

interface PageProps {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** A tree or filters, on the left. */
  side?: ReactNode;
  panel?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, side, panel, children }: PageProps) {
  useTitle(title);
  return (
    <WithPanel panel={panel}>
      {side && <div className="side">{side}</div>}
      <div className="page">
        <div className="page-body">
          <div className="row wrap">
            <div className="heading">
              <h1 className="break">{title}</h1>
              {about && <p className="muted">{about}</p>}
            </div>
            {actions}
          </div>
          {children}
        </div>
      </div>
    </WithPanel>
  );
}
