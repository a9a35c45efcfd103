import type { ReactNode } from 'react';
import { number } from './words';

interface SideLinkProps {
  to: string;
  text: string;
  icon?: ReactNode;
  count?: number;
  current?: boolean;
}

/** One line of a tree or list of filters. */
export function SideLink({ to, text, icon, count, current }: SideLinkProps) {
  return (
    <a className="item" href={to} aria-current={current} title={text}>
      {icon}
      <span className="grow break">{text}</span>
      {count !== undefined && <span className="muted small">{number(count)}</span>}
    </a>
  );
}
