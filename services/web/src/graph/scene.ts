/** What is drawn, before it has a place: cards with rows, and wires between them. */
import { count, holderPath, label, number, spaced } from '../ui/words';
import { ancestry, groupBy, type Answer, type Item, type Link, type Side } from './answer';
import { UNFOLD_STEP, type Cluster, type Folding } from './fold';
import { BESIDE, type Group, type Grouping } from './group';

/** The style sheet draws cards to these measures. */
export const HEADER = 48;
export const ROW = 24;
const PADDING = 4;
const SUBTITLE_WIDTH = 180;
const MOST_ROWS = 12;
const MOST_WRITERS = 2;
/** The cards of a step with more rows than this start closed, so that the step fits on a screen. */
const ROW_BUDGET = 26;

export interface Row {
  /** An element's id, or for the other roles the name of the role. */
  id: string;
  role: 'member' | 'writer' | 'writers' | 'rest' | 'unfold';
  text: string;
  item?: Item;
  subject?: boolean;
}

export interface Card {
  id: string;
  kind: string;
  title: string;
  subtitle: string;
  /** Absent from a cluster. */
  item?: Item;
  /** One group, or all that a cluster still holds. */
  groups: Group[];
  /** Its column, in a tangle. Otherwise the wires decide. */
  column?: number;
  /** The cluster that it was taken out of. */
  origin?: string;
  rows: Row[];
  /** How many members opening it shows. */
  memberCount: number;
  open: boolean;
  subject: boolean;
  /** How many neighbours are not shown, and of which elements. */
  more: Record<Side, { count: number; ids: string[] }>;
  width: number;
  height: number;
}

export interface End {
  card: string;
  /** Below the top of the card. */
  y: number;
}

export type WireStyle = 'value' | 'rows' | 'call' | 'same' | 'business' | 'manual';

export interface Wire {
  id: string;
  from: End;
  to: End;
  style: WireStyle;
  inferred: boolean;
  /** In a tangle, it skips or goes against the columns. It has no say in the layout, and is drawn on demand. */
  aside: boolean;
  links: Link[];
}

export interface Scene {
  cards: Card[];
  wires: Wire[];
}

/** What the user has done to the picture. */
export interface Choices {
  /** Cards start closed, as in a network, whose wires do not end at rows. */
  compact?: boolean;
  opened: readonly string[];
  closed: readonly string[];
  /** Cards that list all their members. */
  full: readonly string[];
  /** Elements that must be in view. */
  shown: readonly string[];
  /** A cluster's id, once for each time that more was taken out of it. */
  unfolded: readonly string[];
}

const STYLES: Partial<Record<Link['type'], WireStyle>> = {
  DERIVES: 'value',
  FEEDS: 'value',
  INFLUENCES: 'rows',
  RUNS: 'call',
  LINKS_TO: 'call',
  CONTAINS: 'call',
  EQUIVALENT_TO: 'same',
};

/** About how wide a text is, in ems. Measuring it would need the DOM and a loaded font. */
export function textWidth(text: string): number {
  let width = 0;
  for (const letter of text) {
    if (/[iljtfrI.,:;' ()[\]]/.test(letter)) width += 0.34;
    else if (/[mwMW@\u2e80-\uffff]/.test(letter)) width += 0.95;
    else width += /[A-Z0-9]/.test(letter) ? 0.69 : 0.58;
  }
  return width;
}

export const rowMiddle = (index: number) => HEADER + PADDING + (index + 0.5) * ROW;

function sized(card: Omit<Card, 'width' | 'height'>, texts: string[]): Card {
  const wanted = Math.max(
    Math.max(textWidth(card.title) * 13.4, Math.min(textWidth(card.subtitle) * 10.8, SUBTITLE_WIDTH + 60)) +
      (card.memberCount > 0 ? 100 : 60),
    ...texts.map((text) => textWidth(text) * 12.2 + 52),
  );
  const height = card.rows.length > 0 ? HEADER + card.rows.length * ROW + 2 * PADDING : HEADER;
  return { ...card, width: Math.round(Math.max(184, Math.min(340, wanted))), height };
}

function unseen(items: Item[]): Card['more'] {
  const sum = (of: (item: Item) => number | undefined) => ({
    count: items.reduce((total, item) => total + (of(item) ?? 0), 0),
    ids: items.filter(of).map((item) => item.id),
  });
  return { up: sum((item) => item.moreUpstream), down: sum((item) => item.moreDownstream) };
}

/** The last two names above an item, which is enough to tell namesakes apart. */
function whereabouts(items: Answer['items'], item: Item): string {
  const names = ancestry(items, item)
    .slice(1)
    .filter(({ kind, level }) => kind !== 'statement' && (item.level !== 'PART' || level !== 'SYSTEM'))
    .slice(0, 2)
    .reverse();
  const joined = names.map(({ name }) => name).join(item.level === 'PART' ? ' › ' : '.');
  return item.level === 'PART' || (joined && holderPath(item).endsWith(joined)) ? joined : holderPath(item);
}

/** Such as `12 tables`, or with `mixed` as the noun when they are of several kinds. */
function counted(items: Item[], mixed: string): string {
  const { kind } = items[0]!;
  return count(items.length, items.every((item) => item.kind === kind) ? spaced(kind) : mixed);
}

function groupCard(group: Group, answer: Answer, choices: Choices, startsOpen: boolean, origin?: string): Card {
  const { item, members, writers, subject } = group;
  // When the subject is a whole object, all of its members are marked as the subject too.
  const subjects = item.reach === 'SUBJECT' ? [] : members.filter(({ reach }) => reach === 'SUBJECT');
  const focus = subjects.length === 1 ? subjects[0] : undefined;
  const wanted = (member: Item) => member === focus || choices.shown.includes(member.id);
  const open =
    !choices.closed.includes(item.id) &&
    (choices.opened.includes(item.id) ||
      members.some(wanted) ||
      (startsOpen && !choices.compact && members.length > 0));
  const full = choices.full.includes(item.id);
  const most = full || members.length <= MOST_ROWS + 1 ? Infinity : MOST_ROWS;
  // A member that only lists what the object holds gives way to one that is on a path.
  const first = new Set([...members].sort((a, b) => Number(!a.reach) - Number(!b.reach)).slice(0, most));
  const listed = open ? members.filter((member) => first.has(member) || wanted(member)) : [];
  const rowOf = (role: Row['role']) => (item: Item) => ({
    id: item.id,
    role,
    text: role === 'writer' ? `by ${item.name}` : item.name,
    item,
    subject: item === focus || (role === 'writer' && item.reach === 'SUBJECT'),
  });

  const named = full || writers.length <= MOST_WRITERS ? writers : writers.filter(({ reach }) => reach === 'SUBJECT');
  const rest = open ? members.length - listed.length : 0;
  const rows: Row[] = listed.map(rowOf('member'));
  if (rest > 0) rows.push({ id: 'rest', role: 'rest', text: `${number(rest)} more` });
  rows.push(...named.map(rowOf('writer')));
  const others = writers.filter((writer) => !named.includes(writer));
  if (others.length > 0) rows.push({ id: 'writers', role: 'writers', text: `by ${counted(others, 'process')}` });

  const kind = item.external ? `External ${spaced(item.kind)}` : label(item.kind);
  const where = whereabouts(answer.items, item);
  const listable =
    item.level === 'OBJECT' &&
    item.reach !== undefined &&
    !BESIDE.has(item.reach) &&
    !members.some((member) => member.batch === 0);
  return sized(
    {
      id: item.id,
      kind: item.kind,
      title: item.name,
      // The icon says the kind too, so it is the first thing to go when room is short.
      subtitle:
        textWidth(`${kind} · ${where}`) * 10.8 > SUBTITLE_WIDTH ? where : [kind, where].filter(Boolean).join(' · '),
      item,
      groups: [group],
      origin,
      rows,
      memberCount: listable ? Math.max(item.memberCount, members.length) : members.length,
      open,
      subject,
      more: unseen([item, ...members]),
    },
    [...members.slice(0, 60).map(({ name }) => name), ...named.map(({ name }) => `by ${name}`)],
  );
}

function clusterCard({ id, holder }: Cluster, groups: Group[]): Card {
  const kinds = [...groupBy(groups, (group) => group.item.kind)].sort((a, b) => b[1].length - a[1].length);
  const kind = kinds[0]![0];
  const members = groups.flatMap((group) => group.members);
  const step = groups.length <= UNFOLD_STEP + 1 ? 'all' : `${UNFOLD_STEP} more`;
  return sized(
    {
      id,
      kind,
      title: counted(
        groups.map(({ item }) => item),
        'object',
      ),
      subtitle: [members.length > 0 && counted(members, 'member'), holder && `in ${holder.name}`]
        .filter(Boolean)
        .join(' '),
      groups,
      rows: [{ id: 'unfold', role: 'unfold', text: `Show ${step}` }],
      memberCount: 0,
      open: false,
      subject: false,
      more: unseen([]),
    },
    [],
  );
}

function cardsOf(
  answer: Answer,
  { groups, homes }: Grouping,
  { clusters, steps, tangled }: Folding,
  choices: Choices,
): Card[] {
  const asked = new Set(choices.shown.map((id) => homes.get(id)));
  const origins = new Map(clusters.flatMap(({ id, groups }) => groups.map((group) => [group, id])));
  const folded = clusters.flatMap((cluster) => {
    const presses = choices.unfolded.filter((id) => id === cluster.id).length;
    const left = cluster.groups.slice(presses * UNFOLD_STEP).filter((group) => !asked.has(group));
    return left.length > 1 ? [clusterCard(cluster, left)] : [];
  });
  const hidden = new Set(folded.flatMap((card) => card.groups));
  const inView = [...groups.values()].filter((group) => !hidden.has(group));
  // Counted on the first picture alone, so that nothing closes by itself when more comes into view.
  const rows = new Map<number | undefined, number>();
  for (const group of inView.filter((group) => !origins.has(group))) {
    const own = Math.min(MOST_ROWS, group.members.filter(({ batch }) => batch === 0).length);
    rows.set(steps.get(group), (rows.get(steps.get(group)) ?? 0) + own);
  }
  const cards = inView.map((group) =>
    groupCard(
      group,
      answer,
      choices,
      (rows.get(steps.get(group)) ?? 0) <= ROW_BUDGET || group.subject,
      origins.get(group),
    ),
  );
  return [...cards, ...folded].map((card) => (tangled ? { ...card, column: steps.get(card.groups[0]!) } : card));
}

/** Joins the edges that would be drawn on top of each other into one wire. */
function wiresOf(links: Link[], cards: Card[]): Wire[] {
  type Socket = End & { name: string };
  const columns = new Map(cards.map(({ id, column }) => [id, column]));
  const sockets = new Map<string, Socket>();
  const writerSockets = new Map<string, Socket[]>();
  for (const { id: card, groups, rows, open } of cards) {
    const header = { card, y: HEADER / 2, name: card };
    const rest = open ? rows.findIndex((row) => row.role === 'rest') : -1;
    const unlisted = rest < 0 ? header : { card, y: rowMiddle(rest), name: `${card} rest` };
    for (const { item, members } of groups) {
      sockets.set(item.id, header);
      for (const member of members) sockets.set(member.id, unlisted);
    }
    rows.forEach(({ id, role }, index) => {
      if (role === 'member') sockets.set(id, { card, y: rowMiddle(index), name: id });
    });
    for (const { id } of new Set(groups.flatMap((group) => group.writers))) {
      const index = rows.findIndex((row) => row.id === id || row.role === 'writers');
      const socket = index < 0 ? header : { card, y: rowMiddle(index), name: `${card} ${rows[index]!.id}` };
      writerSockets.set(id, [...(writerSockets.get(id) ?? []), socket]);
    }
  }

  const wires = new Map<string, Wire>();
  for (const link of links) {
    const [start, end] = [sockets.get(link.from), sockets.get(link.to)];
    if (!start) continue;
    for (const target of end ? [end] : (writerSockets.get(link.to) ?? [])) {
      // Inside one card, only what joins two of its rows is worth a line.
      if (start.card === target.card && (start === target || link.type !== 'DERIVES')) continue;
      const style = STYLES[link.type] ?? 'business';
      // Equivalence is stated both ways and drawn once.
      const reverse = style === 'same' && wires.get(`same ${target.name} ${start.name}`);
      const id = `${style} ${start.name} ${target.name}`;
      const wire =
        reverse ||
        (wires.get(id) ?? {
          id,
          from: start,
          to: target,
          style,
          inferred: true,
          aside: start.card !== target.card,
          links: [],
        });
      const [left, right] = [columns.get(start.card), columns.get(target.card)];
      wire.links.push(link);
      wire.inferred &&= link.inferred;
      // Its id stays, so that its panel is still open once it is confirmed.
      wire.style = link.manual && (wire.links.length === 1 || wire.style === 'manual') ? 'manual' : style;
      wire.aside &&= link.batch === 0 && left !== undefined && right !== undefined && right !== left + 1;
      wires.set(wire.id, wire);
    }
  }
  return [...wires.values()];
}

export function compose(answer: Answer, grouping: Grouping, folding: Folding, choices: Choices): Scene {
  const cards = cardsOf(answer, grouping, folding, choices);
  return { cards, wires: wiresOf(answer.links, cards) };
}
