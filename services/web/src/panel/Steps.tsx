/** Edges, each opening to the code that makes it. */
import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { EdgesBetween, StepsBetween, type EdgeFragment, type EvidenceFragment } from '../api/generated';
import { useData } from '../api/hooks';
import { EdgeRulings, FLOWS } from '../business/Corrections';
import { CodeAt } from '../ui/Code';
import { ElementLink, KindIcon, qualified, type Named } from '../ui/elements';
import { Loaded } from '../ui/states';
import { number, spaced } from '../ui/words';

type Items = ReadonlyMap<string, Named>;
type Step = EvidenceFragment['edges'][number];

export function Disclosure({
  summary,
  startsOpen,
  children,
}: {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details className="step" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {summary}
      </summary>
      {open && <div className="stack tight">{children}</div>}
    </details>
  );
}

const FIRST = 12;

interface EdgeListProps<Edge> {
  edges: readonly Edge[];
  items: Items;
  /** An element whose name need not be repeated. */
  target?: string;
  children: (edge: Edge) => ReactNode;
}

function EdgeList<Edge extends EdgeFragment>({ edges, items, target, children }: EdgeListProps<Edge>) {
  const [limit, setLimit] = useState(FIRST);
  const summary = ({ from, to, role, type, inferred, manual }: Edge) => {
    const [start, end] = [items.get(from), items.get(to)];
    return (
      <>
        <KindIcon kind={start?.kind ?? ''} />
        <span className="grow break">
          {start && qualified(start)}
          {to !== target && ` → ${end?.name}`}
        </span>
        {inferred && <span className="badge warn">inferred</span>}
        {manual && <span className="badge accent">manual</span>}
        <span className="badge">{spaced(role ?? type)}</span>
      </>
    );
  };
  return (
    <div className="stack tight">
      {edges.slice(0, limit).map((edge, index) => (
        <Disclosure key={index} summary={summary(edge)} startsOpen={index === 0}>
          {children(edge)}
        </Disclosure>
      ))}
      {edges.length > limit && (
        <button className="button" onClick={() => setLimit(limit * 4)}>
          Show more of {number(edges.length)}
        </button>
      )}
    </div>
  );
}

function Proof({ step, items }: { step: Step; items: Items }) {
  const [from, maker] = [items.get(step.from), items.get(step.process ?? step.via ?? '')];
  return (
    <>
      {step.location ? (
        <CodeAt location={step.location} whole />
      ) : (
        <p className="muted">No code is recorded for this edge.</p>
      )}
      <div className="row wrap tight small muted">
        From {from && <ElementLink element={from} />}
        {maker && maker.id !== step.to && (
          <>
            in <ElementLink element={maker} />
          </>
        )}
      </div>
      <EdgeRulings edge={step} from={from} to={items.get(step.to)} />
    </>
  );
}

const byId = (elements: (Named | null)[]): Items =>
  new Map(elements.flatMap((element) => (element ? [[element.id, element]] : [])));

/** Edges that came with their evidence. */
export function Steps({ evidence, target }: { evidence: EvidenceFragment; target?: string }) {
  const items = byId([...evidence.containers, ...evidence.elements]);
  return (
    <EdgeList edges={evidence.edges} items={items} target={target}>
      {(step) => <Proof step={step} items={items} />}
    </EdgeList>
  );
}

/** The stored edges that an edge of a picture stands for, or the steps of the path that it bridges. */
function Behind({ link, items }: { link: EdgeFragment; items: Items }) {
  const { from, to, type } = link;
  const stored = useData(EdgesBetween, { from, to });
  const edges = stored.data?.edgesBetween ?? [];
  const bridged = stored.isSuccess && edges.length === 0 && FLOWS.has(type);
  const path = useData(StepsBetween, bridged ? { from, to, influences: type === 'INFLUENCES' } : null);
  if (bridged) {
    return (
      <>
        <EdgeRulings edge={link} from={items.get(from)} to={items.get(to)} />
        <Loaded query={path}>{({ flow }) => <Steps evidence={flow} />}</Loaded>
      </>
    );
  }

  const elements = edges.flatMap((edge) => [
    edge.fromElement,
    edge.toElement,
    edge.viaElement,
    items.get(edge.process ?? '') ?? null,
  ]);
  const known = byId(elements);
  // A value says more than the bare fact that data moves, so it comes first.
  const sorted = [...edges].sort((a, b) => Number(b.type === 'DERIVES') - Number(a.type === 'DERIVES'));
  return (
    <Loaded query={stored}>
      {() =>
        edges.length === 0 ? (
          <p className="muted">No code stands behind this link.</p>
        ) : (
          <EdgeList edges={sorted} items={known}>
            {(step) => <Proof step={step} items={known} />}
          </EdgeList>
        )
      }
    </Loaded>
  );
}

/** The code behind the edges of one wire. */
export function LinkSteps({ links, items }: { links: readonly EdgeFragment[]; items: Items }) {
  const pairs = [...new Map(links.map((link) => [`${link.from}\n${link.to}`, link])).values()];
  if (pairs.length === 1) return <Behind link={pairs[0]!} items={items} />;
  return (
    <EdgeList edges={pairs} items={items}>
      {(link) => <Behind link={link} items={items} />}
    </EdgeList>
  );
}
