/** The explorer's switches in the address. Each parameter that is present overrides the same field of the view. */
import type { Direction, EdgeType, FilterFragment, Layout, Level } from '../api/generated';
import type { Changes } from '../app/address';

export type Filter = FilterFragment;

/** What a filter that names no edge types shows. */
export const TECHNICAL_EDGES: EdgeType[] = [
  'DERIVES',
  'INFLUENCES',
  'FEEDS',
  'RUNS',
  'LINKS_TO',
  'CONTAINS',
  'EQUIVALENT_TO',
];
export const EDGE_TYPES: EdgeType[] = [
  ...TECHNICAL_EDGES,
  'ASSOCIATED_WITH',
  'PARENT_OF',
  'SYNONYM_OF',
  'BUSINESS_LINK',
];

/** Overrides a view's value with none. */
const UNSET = '-';

interface Codec<Value> {
  param: string;
  /** Null for a text that means nothing. */
  read: (text: string) => Value | null;
  write: (value: Value) => string;
}

function oneOf<Value>(param: string, words: Record<string, Value>): Codec<Value> {
  const entries = Object.entries(words);
  return {
    param,
    read: (text) => entries.find(([word]) => word === text)?.[1] ?? null,
    write: (value) => entries.find(([, other]) => other === value)![0],
  };
}

const list = <Value extends string>(param: string): Codec<Value[]> => ({
  param,
  read: (text) => text.split(',').filter(Boolean) as Value[],
  write: (values) => values.join(',') || ',',
});
const flag = (param: string) => oneOf(param, { yes: true, no: false });
const text = (param: string): Codec<string> => ({ param, read: String, write: String });
const LEVELS: Record<string, Level> = { system: 'SYSTEM', object: 'OBJECT', part: 'PART', member: 'MEMBER' };

const CODECS: { [Field in keyof Filter]: Codec<NonNullable<Filter[Field]>> } = {
  direction: oneOf<Direction>('direction', { up: 'UPSTREAM', down: 'DOWNSTREAM', both: 'BOTH' }),
  depth: { param: 'depth', read: (text) => (/^\d{1,4}$/.test(text) ? Number(text) : null), write: String },
  level: oneOf('level', LEVELS),
  grouping: oneOf('grouping', LEVELS),
  layout: oneOf<Layout>('layout', { flow: 'LEFT_TO_RIGHT', network: 'NETWORK' }),
  influences: flag('influences'),
  components: flag('components'),
  hyperlinks: flag('hyperlinks'),
  hiddenKinds: list('hide'),
  edgeTypes: list('edges'),
  scan: text('scan'),
  folder: text('folder'),
};

const FIELDS = Object.entries(CODECS) as [keyof Filter, Codec<unknown>][];

export function readFilter(params: URLSearchParams, view?: Filter): Filter {
  const entries = FIELDS.map(([field, { param, read }]) => {
    const given = params.get(param);
    return [field, given === null ? (view?.[field] ?? null) : given === UNSET ? null : read(given)];
  });
  return Object.fromEntries(entries) as Filter;
}

/** The parameters that turn the view into the filter. */
export function writeFilter(filter: Filter, view?: Filter): Changes {
  const entries = FIELDS.map(([field, { param, write }]) => {
    const [own, usual] = [filter[field], view?.[field] ?? null].map((value) => (value === null ? UNSET : write(value)));
    return [param, own === usual ? null : own];
  });
  return Object.fromEntries(entries) as Changes;
}

/** Removes every override. */
export const NO_OVERRIDES: Changes = Object.fromEntries(FIELDS.map(([, { param }]) => [param, null]));
