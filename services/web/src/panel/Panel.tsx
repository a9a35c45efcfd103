import { Maximize2, Minimize2, X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { change, useParam } from '../app/address';
import { IconButton } from '../ui/controls';
import { selecting } from '../ui/elements';

interface PanelProps {
  title: string;
  subtitle?: ReactNode;
  tile?: ReactNode;
  /** What stays in view above the part that scrolls. */
  fixed?: ReactNode;
  onClose?: () => void;
  children: ReactNode;
}

const deselect = () => change(selecting(null));

export function Panel({ title, subtitle, tile, fixed, onClose = deselect, children }: PanelProps) {
  const wide = useParam('wide') !== undefined;
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => void body.current?.scrollTo(0, 0), [title]);
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent) =>
      key === 'Escape' && !document.querySelector('dialog[open], .menu:popover-open') && onClose();
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [onClose]);

  return (
    <aside className={wide ? 'panel wide' : 'panel'} aria-label="Details">
      <header>
        {tile}
        <div className="grow">
          <h2 className="break">{title}</h2>
          <div className="row wrap tight muted small">{subtitle}</div>
        </div>
        <IconButton
          icon={wide ? Minimize2 : Maximize2}
          label={wide ? 'Narrow the panel' : 'Widen the panel'}
          className="compact"
          onClick={() => change({ wide: !wide }, { replace: true })}
        />
        <IconButton icon={X} label="Close the panel" className="compact" onClick={onClose} />
      </header>
      {fixed}
      <div ref={body} className="panel-body stack loose" tabIndex={0}>
        {children}
      </div>
    </aside>
  );
}
