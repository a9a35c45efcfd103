import { ChevronDown, Search as SearchIcon } from 'lucide-react';
import { useEffect, useEffectEvent, useId, useState, type KeyboardEvent } from 'react';
import { Names, Search } from '../api/generated';
import { useData } from '../api/hooks';
import { KindIcon, KindTile, type Named } from './elements';
import { Dialog } from './forms';
import { holderPath, label } from './words';

/** The value once it has stopped changing for a moment. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 90);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function useNamed(id: string | undefined): Named | undefined {
  return useData(Names, id ? { ids: [id] } : null).data?.elements[0];
}

interface FinderProps {
  label: string;
  kinds?: string[];
  /** Offered before anything is typed. */
  suggestions?: readonly Named[];
  onPick: (element: Named) => void;
  /** Adds a last choice that leads to every result. */
  onAll?: (text: string) => void;
  onClose: () => void;
}

/** Finds an element as the user types, by keyboard alone. */
export function Finder({ label: name, kinds, suggestions = [], onPick, onAll, onClose }: FinderProps) {
  const id = useId();
  const [typed, setTyped] = useState('');
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const text = useSettled(typed.trim());
  const query = useData(Search, text ? { text, kinds, first: 8 } : null, { keep: true });
  const found: readonly Named[] = text ? (query.data?.search.elements ?? []) : suggestions.slice(0, 10);
  const choices = found.length + (text && onAll ? 1 : 0);
  const current = text === typed.trim() && !query.isFetching;

  function choose(index: number) {
    const element = found[index];
    if (index >= choices) return;
    onClose();
    if (element) onPick(element);
    else onAll?.(text);
  }

  // Enter may come before the results of what was typed, and must not pick from the ones before.
  const chooseActive = useEffectEvent(() => choose(active));
  useEffect(() => {
    if (!entered || !current) return;
    setEntered(false);
    chooseActive();
  }, [entered, current]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: choices - 1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (event.key === 'Enter') setEntered(true);
    else if (choices > 0) setActive((active + step) % choices);
  }

  const option = (index: number) => ({
    id: `${id}-${index}`,
    role: 'option',
    className: 'item',
    'aria-selected': index === active,
    onMouseMove: () => setActive(index),
    onClick: () => choose(index),
  });

  return (
    <Dialog label={name} className="finder" onClose={onClose}>
      <div className="finder-input">
        <SearchIcon />
        <input
          role="combobox"
          aria-label={name}
          aria-expanded={choices > 0}
          aria-controls={id}
          aria-activedescendant={active < choices ? `${id}-${active}` : undefined}
          placeholder={name}
          spellCheck={false}
          value={typed}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setTyped(event.target.value);
            setActive(0);
          }}
        />
        <kbd>Esc</kbd>
      </div>
      <div id={id} role="listbox" aria-label="Results">
        {found.map((element, index) => (
          <div key={element.id} {...option(index)}>
            <KindTile kind={element.kind} />
            <div className="grow">
              <div className="strong clip">{element.name}</div>
              <div className="muted small clip">{holderPath(element)}</div>
            </div>
            <span className="muted small">{label(element.kind)}</span>
          </div>
        ))}
        {choices > found.length && (
          <div {...option(found.length)}>
            <span className="tile">
              <SearchIcon />
            </span>
            All results for “{text}”
          </div>
        )}
      </div>
      {found.length === 0 && (
        <p className="hint" role="status">
          {query.error?.message ??
            (text && current ? 'Nothing has that name. ' : '') +
              'Type the start of any words of a name, or a dotted name such as dbo.Orders.Total.'}
        </p>
      )}
    </Dialog>
  );
}

interface PickerProps extends Pick<FinderProps, 'label' | 'kinds' | 'suggestions' | 'onPick'> {
  value: Named | null | undefined;
  placeholder?: string;
}

/** A button that shows an element and opens a finder to choose another. */
export function Picker({ value, placeholder = 'Choose…', ...finder }: PickerProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className="button picker"
        aria-label={`${finder.label}: ${value?.path ?? placeholder}`}
        onClick={() => setOpen(true)}
      >
        {value && <KindIcon kind={value.kind} />}
        <span className="grow clip">{value?.path ?? placeholder}</span>
        <ChevronDown />
      </button>
      {open && <Finder {...finder} onClose={() => setOpen(false)} />}
    </>
  );
}

/** A picker in a form, which submits the element's id. */
export function PickerField({ label, name }: { label: string; name: string }) {
  const [value, setValue] = useState<Named>();
  return (
    <div className="field">
      <span>{label}</span>
      <Picker label={label} value={value} onPick={setValue} />
      <input type="hidden" name={name} value={value?.id ?? ''} />
    </div>
  );
}
