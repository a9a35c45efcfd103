import { useState, type ReactNode } from 'react';
import { here } from '../app/address';
import { KindIcon, selecting, type Named } from '../ui/elements';
import { number } from '../ui/words';

interface ElementListProps<Row> {
  elements: readonly Row[];
  note?: (element: Row) => ReactNode;
  link?: (element: Row) => string;
}

const FIRST = 60;
const FILTER_FROM = 16;

/** A list for the panel, with a filter once it is long. */
export function ElementList<Row extends Named>({
  elements,
  note,
  link = ({ id }) => here(selecting(id)),
}: ElementListProps<Row>) {
  const [filter, setFilter] = useState('');
  const [limit, setLimit] = useState(FIRST);
  const matching = elements.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <div className="stack tight">
      {elements.length >= FILTER_FROM && (
        <input
          type="search"
          aria-label="Filter the list"
          placeholder="Filter"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <ul className="members">
        {matching.slice(0, limit).map((element) => (
          <li key={element.id}>
            <a className="item" href={link(element)} title={element.path}>
              <KindIcon kind={element.kind} />
              <span className="grow break">{element.name}</span>
              <span className="muted small clip">{note?.(element)}</span>
            </a>
          </li>
        ))}
      </ul>
      {matching.length > limit && (
        <button className="button" onClick={() => setLimit(limit * 4)}>
          Show more of {number(matching.length)}
        </button>
      )}
    </div>
  );
}
