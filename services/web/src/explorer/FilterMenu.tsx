import { ListFilter } from 'lucide-react';
import { ScanNames } from '../api/generated';
import { useData } from '../api/hooks';
import { including } from '../app/address';
import { ancestry, type Answer } from '../graph/answer';
import { CheckItem, Menu } from '../ui/controls';
import { KindIcon } from '../ui/elements';
import { Input, Select } from '../ui/forms';
import { label } from '../ui/words';
import { EDGE_TYPES, TECHNICAL_EDGES, type Filter } from './filter';

interface FilterProps {
  filter: Filter;
  answer: Answer;
  onChange: (changed: Partial<Filter>) => void;
}

const DEPTHS = [1, 2, 3, 4, 6, 10];
const INFLUENCES = [
  ['null', 'Downstream only'],
  ['true', 'Both ways'],
  ['false', 'Not at all'],
] as const;

const isUsual = (types: Filter['edgeTypes']) =>
  !types || [...types].sort().join() === [...TECHNICAL_EDGES].sort().join();

function Switches({ filter, answer, onChange }: FilterProps) {
  const scans = useData(ScanNames, {}).data?.browse.groups.map(({ name }) => name) ?? [];
  const [hidden, types] = [filter.hiddenKinds ?? [], filter.edgeTypes ?? TECHNICAL_EDGES];
  const drawn = answer.elements.flatMap(
    (element) => ancestry(answer.items, element).find(({ level }) => level !== 'MEMBER')?.kind ?? [],
  );
  const kinds = [...new Set([...drawn, ...hidden])].sort();
  const depths = [...new Set([...DEPTHS, filter.depth ?? 1])].sort((a, b) => a - b).map(String);
  return (
    <div className="switches">
      <div className="stack">
        <Select
          label="Steps from the subject"
          value={filter.depth ?? ''}
          options={[['', 'Any number'], ...depths]}
          onChange={({ target }) => onChange({ depth: Number(target.value) || null })}
        />
        <Select
          label="Follow what decides rows"
          value={`${filter.influences}`}
          options={INFLUENCES}
          onChange={({ target }) => onChange({ influences: JSON.parse(target.value) as boolean | null })}
        />
        <Select
          label="Layout"
          value={filter.layout ?? 'LEFT_TO_RIGHT'}
          options={[
            ['LEFT_TO_RIGHT', 'Left to right'],
            ['NETWORK', 'Network'],
          ]}
          onChange={({ target }) => onChange({ layout: target.value as Filter['layout'] })}
        />
        <Select
          label="Only in the scan"
          value={filter.scan ?? ''}
          options={[['', 'Any scan'], ...scans]}
          onChange={({ target }) => onChange({ scan: target.value || null })}
        />
        <Input
          label="Only in the folder"
          placeholder="Any folder"
          defaultValue={filter.folder ?? ''}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
          onBlur={({ target }) => target.value !== (filter.folder ?? '') && onChange({ folder: target.value || null })}
        />
      </div>
      <div role="group" aria-label="Kinds">
        <h3 title="Paths go on across a hidden kind.">Kinds</h3>
        {kinds.map((kind) => (
          <CheckItem
            key={kind}
            checked={!hidden.includes(kind)}
            onChange={(shown) => onChange({ hiddenKinds: including(hidden, kind, !shown) })}
          >
            <KindIcon kind={kind} />
            {label(kind)}
          </CheckItem>
        ))}
        <hr />
        <CheckItem checked={filter.hyperlinks ?? false} onChange={(on) => onChange({ hyperlinks: on || null })}>
          Reports it links to
        </CheckItem>
      </div>
      <div role="group" aria-label="Edge types">
        <h3>Edge types</h3>
        {EDGE_TYPES.map((type) => (
          <CheckItem
            key={type}
            checked={types.includes(type)}
            onChange={(shown) => {
              const chosen = including(types, type, shown);
              onChange({ edgeTypes: isUsual(chosen) ? null : chosen });
            }}
          >
            {label(type)}
          </CheckItem>
        ))}
      </div>
    </div>
  );
}

export function FilterMenu(props: FilterProps) {
  const { depth, hiddenKinds, edgeTypes, scan, folder, influences } = props.filter;
  const narrowing = [
    depth,
    hiddenKinds?.length,
    edgeTypes && TECHNICAL_EDGES.some((type) => !edgeTypes.includes(type)),
    scan,
    folder,
    influences === false,
  ];
  const active = narrowing.filter(Boolean).length;
  return (
    <Menu
      label={active > 0 ? `Filter ${active}` : 'Filter'}
      icon={ListFilter}
      face={<>Filter {active > 0 && <span className="badge accent">{active}</span>}</>}
    >
      <Switches {...props} />
    </Menu>
  );
}
