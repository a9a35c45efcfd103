/** Edges, each opening to the code that makes it. */
import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { Inputs, type EdgeFragment, type LocationFragment } from '../api/generated';
import { useData } from '../api/hooks';
import { CodeAt } from '../ui/Code';
import { Facts } from '../ui/controls';
import { ElementLink, KindIcon, qualified, type Named } from '../ui/elements';
import { label, number, spaced } from '../ui/words';

type Step = EdgeFragment & { location?: LocationFragment | null };

interface StepsProps {
  links: readonly Step[];
  items: ReadonlyMap<string, Named>;
  /** The element that they all end at, if its name need not be repeated. */
  target?: string;
}

function StepDetail({ step, items }: { step: Step; items: StepsProps['items'] }) {
  const found = useData(Inputs, step.location === undefined ? { id: step.to } : null).data;
  const location = step.location ?? found?.lineage.edges.find((edge) => edge.from === step.from)?.location;
  const link = (id: string | null, text?: (element: Named) => string) => {
    const element = id === null ? undefined : items.get(id);
    return element && <ElementLink element={element} text={text?.(element)} />;
  };
  return (
    <div className="stack tight">
      <Facts
        facts={[
          ['From', link(step.from, qualified)],
          ['To', link(step.to, qualified)],
          ['Made by', link(step.process ?? (step.via === step.to ? null : step.via))],
          ['Note', step.bridged && 'The path passes through elements that are not shown.'],
        ]}
      />
      {location && <CodeAt location={location} />}
    </div>
  );
}

function StepItem({
  step,
  items,
  target,
  startsOpen,
}: Omit<StepsProps, 'links'> & { step: Step; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const [from, to] = [items.get(step.from), items.get(step.to)];
  return (
    <details className="step" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <KindIcon kind={from?.kind ?? ''} />
        <span className="grow break">
          {from && qualified(from)}
          {step.to !== target && ` → ${to?.name}`}
        </span>
        {step.inferred && <span className="badge warn">inferred</span>}
        <span className="badge">{spaced(step.role ?? step.type)}</span>
      </summary>
      {open && <StepDetail step={step} items={items} />}
    </details>
  );
}

const FIRST = 12;

export function Steps({ links, ...rest }: StepsProps) {
  const [limit, setLimit] = useState(FIRST);
  return (
    <div className="stack tight">
      {links.slice(0, limit).map((step, index) => (
        <StepItem key={index} step={step} startsOpen={index === 0} {...rest} />
      ))}
      {links.length > limit && (
        <button className="button" onClick={() => setLimit(limit * 4)}>
          Show more of {number(links.length)}
        </button>
      )}
    </div>
  );
}
void label;
