import { ArrowDown, ArrowUp } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { change, useParam } from '../app/address';
import { compareText } from '../graph/answer';
import { usePrinting } from './printing';
import { number } from './words';

export interface Column<Row> {
  title: string;
  /** What it sorts by, and shows unless there is a `cell`. A column without it holds buttons. */
  value?: (row: Row) => string | number | null | undefined;
  cell?: (row: Row) => ReactNode;
  className?: string;
}

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: Column<Row>[];
  isCurrent?: (row: Row) => boolean;
}

/** Rows are drawn this many at a time, so that an answer of 50,000 opens at once. */
const STEP = 200;

function sorted<Row>(rows: readonly Row[], value: NonNullable<Column<Row>['value']>, sign: number) {
  return rows
    .map((row) => ({ row, key: value(row) ?? '' }))
    .sort(
      ({ key: a }, { key: b }) =>
        sign * (typeof a === 'number' && typeof b === 'number' ? a - b : compareText(`${a}`, `${b}`)),
    )
    .map(({ row }) => row);
}

/** A table that sorts by any column. The order is in the address as `sort=Title` or `sort=-Title`. */
export function Table<Row>({ label, rows, columns, isCurrent }: TableProps<Row>) {
  const sort = useParam('sort');
  const [limit, setLimit] = useState(STEP);
  usePrinting(() => flushSync(() => setLimit(Infinity)));
  const signOf = ({ title }: Column<Row>) => (sort === title ? 1 : sort === `-${title}` ? -1 : 0);
  const by = columns.find(signOf);
  const shown = (by?.value ? sorted(rows, by.value, signOf(by)) : rows).slice(0, limit);
  const classOf = (column: Column<Row>) => column.className ?? (column.value ? undefined : 'actions');

  return (
    <div className="table-frame">
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => {
              const sign = signOf(column);
              return (
                <th
                  key={column.title}
                  className={classOf(column)}
                  aria-sort={sign ? (sign > 0 ? 'ascending' : 'descending') : undefined}
                >
                  {column.value ? (
                    <button onClick={() => change({ sort: (sign > 0 ? '-' : '') + column.title }, { replace: true })}>
                      {column.title}
                      {sign !== 0 && (sign > 0 ? <ArrowUp /> : <ArrowDown />)}
                    </button>
                  ) : (
                    <span className="unseen">{column.title}</span>
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index} className={isCurrent?.(row) ? 'current' : undefined}>
              {columns.map((column) => (
                <td key={column.title} className={classOf(column)}>
                  {(column.cell ?? column.value)?.(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <div className="table-foot">
          {number(limit)} of {number(rows.length)}
          <button className="button compact" onClick={() => setLimit(limit * 3)}>
            Show more
          </button>
        </div>
      )}
    </div>
  );
}

/** How many rows a screen asks the API for at a time. */
export const PAGE = 200;

export const useOffset = () => Math.max(0, Math.trunc(Number(useParam('offset'))) || 0);

/** Steps through a list that the API gives a page at a time. */
export function Pager({ total }: { total: number }) {
  const offset = useOffset();
  if (total <= PAGE && offset === 0) return null;
  return (
    <div className="table-foot">
      <button
        className="button compact"
        disabled={offset === 0}
        onClick={() => change({ offset: Math.max(0, offset - PAGE) || null })}
      >
        Previous
      </button>
      {number(offset + 1)} to {number(Math.min(total, offset + PAGE))} of {number(total)}
      <button
        className="button compact"
        disabled={offset + PAGE >= total}
        onClick={() => change({ offset: offset + PAGE })}
      >
        Next
      </button>
    </div>
  );
}
