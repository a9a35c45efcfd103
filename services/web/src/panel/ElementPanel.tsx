import { ArrowLeftToLine, ArrowRightFromLine, Copy, SearchX, Waypoints } from 'lucide-react';
import { Annotation, ElementFacts } from '../api/generated';
import { useData } from '../api/hooks';
import { here, useParam } from '../app/address';
import { BusinessTab } from '../business/BusinessTab';
import { StatusBadge } from '../business/parts';
import { DataTab } from '../data/DataTab';
import { IconButton, Tabs } from '../ui/controls';
import { exploreHref, KindTile, selecting } from '../ui/elements';
import { copy } from '../ui/feedback';
import { Empty, Loaded } from '../ui/states';
import { label } from '../ui/words';
import { HistoryTab } from './Changes';
import { Panel } from './Panel';
import { TechTab, type Element } from './TechTab';
import { UsageTab } from './UsageTab';

const TABS = { tech: TechTab, business: BusinessTab, data: DataTab, usage: UsageTab, history: HistoryTab };

function Intro({ element: { id, path, ancestors } }: { element: Element }) {
  return (
    <div className="panel-intro stack">
      {ancestors.length > 0 && (
        <ol className="crumbs" aria-label="Location">
          {ancestors.map((above) => (
            <li key={above.id}>
              <a href={here(selecting(above.id))} title={label(above.kind)}>
                {above.name}
              </a>
            </li>
          ))}
        </ol>
      )}
      <div className="row tight">
        <a className="button compact" href={exploreHref(id)}>
          <Waypoints />
          Explore
        </a>
        <a className="button compact" href={exploreHref(id, { direction: 'up' })} title="Where does it come from?">
          <ArrowLeftToLine />
          Lineage
        </a>
        <a className="button compact" href={exploreHref(id, { direction: 'down' })} title="What breaks if it changes?">
          <ArrowRightFromLine />
          Impact
        </a>
        <IconButton icon={Copy} label="Copy the dotted name" className="compact" onClick={() => copy(path, 'Name')} />
      </div>
    </div>
  );
}

export function ElementPanel({ id }: { id: string }) {
  const query = useData(ElementFacts, { id }, { keep: true });
  const status = useData(Annotation, { id }).data?.annotation?.status;
  const asked = useParam('tab');
  const element = query.data?.element;
  if (!element) {
    return (
      <Panel title="Details">
        <Loaded query={query}>
          {() => (
            <Empty icon={SearchX} title="No such element">
              It may have been renamed or removed since this link was made.
            </Empty>
          )}
        </Loaded>
      </Panel>
    );
  }

  const names = (Object.keys(TABS) as (keyof typeof TABS)[]).filter(
    (name) => name !== 'data' || element.level !== 'SYSTEM',
  );
  const tab = names.find((name) => name === asked) ?? 'tech';
  const Tab = TABS[tab];
  return (
    <Panel
      title={element.name}
      tile={<KindTile kind={element.kind} />}
      subtitle={
        <>
          {[label(element.kind), element.dataType].filter(Boolean).join(' · ')}
          <StatusBadge status={status} />
          {element.external && <span className="badge">external</span>}
          {element.inferred && <span className="badge warn">inferred</span>}
        </>
      }
      fixed={
        <>
          <Intro element={element} />
          <Tabs
            label="Aspects"
            tabs={names.map((name) => ({ text: label(name), to: here({ tab: name }), current: name === tab }))}
          />
        </>
      }
    >
      <Tab key={element.id} element={element} />
    </Panel>
  );
}
