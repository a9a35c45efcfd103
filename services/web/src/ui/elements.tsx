/** An element as it appears in lists and tables. */
import { Waypoints } from 'lucide-react';
import { here, href, useParam } from '../app/address';
import { termOf } from '../graph/answer';
import { colourOf, lookOf } from './kinds';
import { Table, type Column } from './Table';
import { holderPath, label } from './words';

export interface Named {
  id: string;
  name: string;
  kind: string;
  path: string;
}

export function KindIcon({ kind }: { kind: string }) {
  const { Icon } = lookOf(kind);
  return <Icon style={{ color: colourOf(kind) }} />;
}

export function KindTile({ kind }: { kind: string }) {
  return (
    <span className="tile" style={{ color: colourOf(kind) }}>
      <KindIcon kind={kind} />
    </span>
  );
}

/** The changes to the address that open an element's panel, or with null close whichever is open. */
export const selecting = (id: string | null) => ({ select: id, wire: null, cluster: null });

export const exploreHref = (id: string, changes = {}) =>
  termOf(id) ? href('/glossary', { term: termOf(id) }) : href('/explore', { id, ...changes });

/** A long dotted name breaks after a dot before it breaks anywhere else. */
const dotted = (path: string) => path.split(/(?<=\.)/).flatMap((part, index) => [part, <wbr key={index} />]);

/** Opens the element's panel beside the present screen. */
export function ElementLink({ element, text = element.name }: { element: Named; text?: string }) {
  return (
    <a className="element-link" href={here(selecting(element.id))} title={element.path}>
      <KindIcon kind={element.kind} />
      <span className="break">{dotted(text)}</span>
    </a>
  );
}

/** The last two names of a member, which alone would say too little. */
export const qualified = (element: Named) =>
  [holderPath(element).split('.').at(-1), element.name].filter(Boolean).join('.');

export function ExploreLink({ element }: { element: Named }) {
  return (
    <a className="button compact quiet" href={exploreHref(element.id)} aria-label={`Explore ${element.path}`}>
      <Waypoints />
      Explore
    </a>
  );
}

interface ElementTableProps<Row> {
  label: string;
  rows: readonly Row[];
  more?: Column<Row>[];
}

export function ElementTable<Row extends Named>({ label: name, rows, more = [] }: ElementTableProps<Row>) {
  const selected = useParam('select');
  return (
    <Table
      label={name}
      rows={rows}
      isCurrent={(row) => row.id === selected}
      columns={[
        { title: 'Name', value: (row) => row.name, cell: (row) => <ElementLink element={row} />, className: 'name' },
        { title: 'Kind', value: (row) => label(row.kind), className: 'muted nowrap' },
        { title: 'In', value: holderPath, cell: (row) => dotted(holderPath(row)), className: 'muted break path' },
        ...more,
        { title: 'Actions', cell: (row) => <ExploreLink element={row} /> },
      ]}
    />
  );
}
