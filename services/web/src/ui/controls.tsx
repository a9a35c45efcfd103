import { Check, ChevronDown, type LucideIcon } from 'lucide-react';
import { useId, useRef, useState, type ComponentProps, type ReactNode } from 'react';

interface IconButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, className = '', ...rest }: IconButtonProps) {
  return (
    <button type="button" className={`button quiet icon ${className}`} aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

interface SegmentedProps<Value> {
  label: string;
  value: Value | undefined;
  options: readonly (readonly [value: Value, text: string])[];
  onChange: (value: Value) => void;
}

export function Segmented<Value>({ label, value, options, onChange }: SegmentedProps<Value>) {
  return (
    <div className="segmented" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

/** Tabs are links, because which one is open is part of the address. */
export function Tabs({ label, tabs }: { label: string; tabs: { text: string; to: string; current: boolean }[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ text, to, current }) => (
        <a key={text} href={to} aria-current={current}>
          {text}
        </a>
      ))}
    </nav>
  );
}

interface MenuProps {
  label: string;
  /** What the button shows in place of the label. */
  face?: ReactNode;
  icon?: LucideIcon;
  className?: string;
  children: ReactNode;
}

/** A button that opens a popover. A button or link inside closes it; a check box does not. */
export function Menu({ label, face = label, icon: Icon, className = '', children }: MenuProps) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);

  function place({ style }: HTMLElement) {
    const { left, right, bottom } = button.current!.getBoundingClientRect();
    const side = left > innerWidth / 2 ? `${innerWidth - right}px auto auto` : `auto auto ${left}px`;
    style.inset = `${bottom + 5}px ${side}`;
    style.maxHeight = `${innerHeight - bottom - 20}px`;
  }

  return (
    <>
      <button
        ref={button}
        type="button"
        className={`button ${className}`}
        popoverTarget={id}
        aria-label={label}
        title={label}
      >
        {Icon && <Icon />}
        {face}
        {face && !Icon && <ChevronDown />}
      </button>
      <div
        id={id}
        className="menu"
        popover="auto"
        onBeforeToggle={(event) => {
          place(event.currentTarget);
          setOpen(event.newState === 'open');
        }}
        onClick={(event) => (event.target as Element).closest('a, button') && event.currentTarget.hidePopover()}
      >
        {open && children}
      </div>
    </>
  );
}

interface ItemProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  chosen?: boolean;
}

export function MenuItem({ icon: Icon, chosen, children, ...rest }: ItemProps) {
  return (
    <button type="button" className="item" aria-pressed={chosen} {...rest}>
      {Icon && <Icon />}
      <span className="grow clip">{children}</span>
      {chosen && <Check />}
    </button>
  );
}

export function CheckItem(props: { checked: boolean; onChange: (checked: boolean) => void; children: ReactNode }) {
  return (
    <label className="item">
      <input type="checkbox" checked={props.checked} onChange={(event) => props.onChange(event.target.checked)} />
      {props.children}
    </label>
  );
}

export function Meter({ share, tone = '' }: { share: number; tone?: string }) {
  return (
    <div className={`meter ${tone}`} aria-hidden>
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}

/** Names and values. An empty value is left out. */
export function Facts({ facts }: { facts: readonly (readonly [name: string, value: ReactNode])[] }) {
  const known = facts.filter(([, value]) => Boolean(value));
  if (known.length === 0) return null;
  return (
    <dl className="facts">
      {known.flatMap(([name, value], index) => [<dt key={`name${index}`}>{name}</dt>, <dd key={index}>{value}</dd>])}
    </dl>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <section className="stack tight">
      <div className="row">
        <h3 className="grow">{title}</h3>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Box({ title, action, children }: { title: ReactNode; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="box">
      <header>
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}
