/** The charts that a profile can suggest. Each has its figures as text too, for those who cannot see it. */
import type { ColumnProfileFragment, ValueCountFragment } from '../api/generated';
import { count, number } from '../ui/words';

type Bins = NonNullable<ColumnProfileFragment['values']>['histogram'];

/** A value without the digits and the time of day that interpolation adds. Whole numbers may be years or keys. */
export function brief(value: string | number | null | undefined, type: string) {
  const text = String(value ?? '');
  if (type === 'date') return text.slice(0, 10);
  if (type === 'timestamp') return text.slice(0, 19).replace('T', ' ');
  if (type === 'text' || !/^-?\d+(\.\d+|\.?\d*e-?\d+)$/.test(text)) return text;
  const digits = Math.abs(Number(text)) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  return Number(text).toLocaleString('en', digits);
}

export function percent(part: number, whole: number) {
  const share = (100 * part) / (whole || 1);
  if (share > 0 && share < 1) return '<1%';
  return share > 99 && share < 100 ? '>99%' : `${Math.round(share)}%`;
}

const highest = (items: readonly { count: number }[]) => Math.max(1, ...items.map((item) => item.count));

export function Bars({
  label,
  values,
  of,
  code,
}: {
  label: string;
  values: ValueCountFragment[];
  of: number;
  code?: boolean;
}) {
  const most = highest(values);
  return (
    <ul className="bars" aria-label={label}>
      {values.map(({ value, count }, index) => (
        <li key={index}>
          <span className={code ? 'clip mono' : 'clip'} title={value}>
            {value}
          </span>
          <span className="bar" style={{ width: `${(100 * count) / most}%` }} />
          <span>{number(count)}</span>
          <span className="muted">{percent(count, of)}</span>
        </li>
      ))}
    </ul>
  );
}

/** Bars, or with `line` the area under a line through their tops. */
function Plot({ counts, line, titles }: { counts: readonly { count: number }[]; line?: boolean; titles?: string[] }) {
  const [most, width] = [highest(counts), 100 / counts.length];
  const top = (count: number) => 100 - (count > 0 ? Math.max(2, (96 * count) / most) : 0);
  const points = counts.map(({ count }, index) => `${(index + 0.5) * width},${top(count)}`).join(' ');
  const drawsLine = line && counts.length > 1;
  return (
    <svg className={drawsLine ? 'plot line' : 'plot'} viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
      {drawsLine && <polygon points={`${width / 2},100 ${points} ${100 - width / 2},100`} />}
      {drawsLine && <polyline points={points} />}
      {counts.map(({ count }, index) => {
        const y = drawsLine ? 0 : top(count);
        return (
          <rect key={index} x={(index + 0.07) * width} width={0.86 * width} y={y} height={100 - y}>
            {titles && <title>{titles[index]}</title>}
          </rect>
        );
      })}
    </svg>
  );
}

export function Distribution({ bins, type, line }: { bins: Bins; type: string; line: boolean }) {
  const titles = bins.map((bin) => `${brief(bin.from, type)} to ${brief(bin.to, type)}: ${count(bin.count, 'row')}`);
  return (
    <figure className="chart" aria-label={line ? 'Time series' : 'Histogram'}>
      <div className="muted small" aria-hidden>
        {count(highest(bins), 'row')}
      </div>
      <Plot counts={bins} line={line} titles={titles} />
      <div className="axis muted small" aria-hidden>
        <span>{brief(bins[0]?.from, type)}</span>
        <span>{brief(bins.at(-1)?.to, type)}</span>
      </div>
      <ul className="unseen">
        {titles.map((title, index) => (
          <li key={index}>{title}</li>
        ))}
      </ul>
    </figure>
  );
}

/** A column's chart, small enough for a line of a list. */
export function Spark({ column: { chart, values } }: { column: ColumnProfileFragment }) {
  const counts = chart && (chart === 'BAR' ? values?.frequent.slice(0, 10) : values?.histogram);
  return (
    <span className="spark">
      {counts && counts.length > 0 && <Plot counts={counts} line={chart === 'TIME_SERIES'} />}
    </span>
  );
}

const KM_PER_DEGREE = 111.2;
const degrees = (value: number, [above, below]: string) =>
  `${Math.abs(value).toFixed(2)}° ${value < 0 ? below : above}`;

/** The box around a table's coordinates, in its true proportions. */
export function Extent({ bounds: [south = 0, north = 0, west = 0, east = 0] }: { bounds: number[] }) {
  const high = (north - south) * KM_PER_DEGREE;
  const wide = (east - west) * KM_PER_DEGREE * Math.cos(((north + south) * Math.PI) / 360);
  const aspectRatio = Math.min(2.2, Math.max(0.8, wide / high || 1));
  return (
    <figure className="extent muted small" aria-label="Area covered">
      <span>{degrees(north, 'NS')}</span>
      <div className="row">
        <span>{degrees(west, 'EW')}</span>
        <div style={{ aspectRatio }}>
          {number(Math.round(wide))} × {number(Math.round(high))} km
        </div>
        <span>{degrees(east, 'EW')}</span>
      </div>
      <span>{degrees(south, 'NS')}</span>
    </figure>
  );
}
