/** Answers for tests, from a few lines such as `db.A.x -> db.B.y`. */
import { merge, type Answer, type Link, type Reply } from './answer';
import { fold } from './fold';
import { group } from './group';
import { compose, type Choices, type Scene } from './scene';

const TYPES: Record<string, Link['type']> = {
  '->': 'DERIVES',
  '~>': 'INFLUENCES',
  '=>': 'FEEDS',
  has: 'CONTAINS',
  runs: 'RUNS',
  is: 'EQUIVALENT_TO',
};
const SHAPES = [
  ['database', 'SYSTEM'],
  ['table', 'OBJECT'],
  ['column', 'MEMBER'],
] as const;

function item(id: string) {
  const names = id.split('.');
  const [kind, level] = SHAPES[names.length - 1]!;
  const parentId = names.slice(0, -1).join('.') || null;
  return {
    id,
    path: id,
    name: names.at(-1)!,
    kind,
    level,
    parentId,
    external: false,
    inferred: false,
    dataType: null,
    ordinal: null,
    memberCount: 0,
  };
}

/** Each line is `from ARROW to`, and may end in `by PROCESS`. */
export function reply(subject: string, lines: string[]): Reply {
  const edges = lines.map((line) => {
    const [from, arrow, to, , process = null] = line.split(' ') as [string, string, string, string?, string?];
    return {
      from,
      to,
      type: TYPES[arrow]!,
      process,
      via: process,
      role: null,
      inferred: false,
      manual: false,
      rowImpact: false,
      count: 1,
      bridged: false,
    };
  });
  const ids = new Set([subject, ...edges.flatMap(({ from, to, process }) => [from, to, process ?? to])]);
  const above = new Set([...ids].flatMap((id) => [1, 2].map((length) => id.split('.').slice(0, length).join('.'))));
  return {
    elements: [...ids].map((id) => ({ ...item(id), reach: id === subject ? 'SUBJECT' : 'DOWNSTREAM' })),
    containers: [...above].filter((id) => !ids.has(id)).map(item),
    edges,
  };
}

export const answerOf = (subject: string, lines: string[]) => merge([reply(subject, lines)]);

export function sceneOf(answer: Answer, choices: Partial<Choices> = {}): Scene {
  const grouping = group(answer);
  return compose(answer, grouping, fold(answer, grouping), {
    opened: [],
    closed: [],
    full: [],
    shown: [],
    unfolded: [],
    ...choices,
  });
}

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Edges among `tables` tables of three columns, with cycles; the same for the same seed. */
export function randomLines(seed: number, tables: number): string[] {
  let state = seed;
  const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
  const column = (table: number) => `db${table % 3}.T${table}.c${below(3)}`;
  const tree = times(tables - 1, (index) => `${column(below(index + 1))} -> ${column(index + 1)}`);
  return [...tree, ...times(tables, () => `${column(below(tables))} -> ${column(below(tables))}`)];
}
