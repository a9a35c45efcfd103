import type { Node, NodeProps } from '@xyflow/react';
import { ChevronDown, ChevronRight, Ellipsis, Plus } from 'lucide-react';
import { createContext, memo, use } from 'react';
import type { Side } from '../graph/answer';
import type { Card, Row } from '../graph/scene';
import type { Trace } from '../graph/trace';
import { KindIcon, KindTile } from '../ui/elements';
import { label, number } from '../ui/words';

export interface CardActions {
  select: (card: Card, id: string) => void;
  toggle: (card: Card) => void;
  /** Lists the rest of a card's members, or takes more cards out of a cluster. */
  showMore: (card: Card) => void;
  focus: (id: string) => void;
  /** Absent where a picture cannot grow. */
  expand?: (card: Card, side: Side) => void;
}

export const Actions = createContext<CardActions | null>(null);

export type CardNode = Node<{ card: Card; lit: Trace | undefined; selected: string | undefined; expanded: Side[] }>;

export const classes = (names: Record<string, unknown>) =>
  Object.keys(names)
    .filter((name) => names[name])
    .join(' ');

function RowButton({ card, row, lit, selected }: Omit<CardNode['data'], 'expanded'> & { row: Row }) {
  const actions = use(Actions)!;
  const { item } = row;
  if (!item) {
    return (
      <button className={`card-row ${row.role}`} onClick={() => actions.showMore(card)}>
        {row.role === 'unfold' ? <Plus /> : <Ellipsis />}
        {row.text}
      </button>
    );
  }
  const onPath = lit?.elements.has(item.id);
  const state = {
    lit: onPath && row.role === 'member',
    dim: lit && !onPath,
    selected: item.id === selected,
    subject: row.subject,
  };
  const about =
    row.role === 'writer'
      ? `Written by ${item.path}`
      : [label(item.kind), item.path, item.dataType].filter(Boolean).join(' · ');
  return (
    <button
      className={`card-row ${row.role} ${classes(state)}`}
      title={about}
      aria-pressed={state.selected}
      onClick={() => actions.select(card, item.id)}
      onDoubleClick={() => actions.focus(item.id)}
    >
      <KindIcon kind={item.kind} />
      <span className="clip">{row.text}</span>
    </button>
  );
}

function ExpandButton({ card, side, expanded }: { card: Card; side: Side; expanded: boolean }) {
  const { expand } = use(Actions)!;
  const { count } = card.more[side];
  if (!expand || (count === 0 && !expanded)) return null;
  const where = `${side}stream of ${card.title}`;
  const text = expanded ? `Hide what was added ${where}` : `Show ${number(count)} more ${where}`;
  return (
    <button className={`expand ${side}`} aria-label={text} title={text} onClick={() => expand(card, side)}>
      {expanded ? '−' : `+${number(count)}`}
    </button>
  );
}

/** React Flow passes a card's position too; comparing `data` alone keeps a drag from drawing its rows again. */
export const CardView = memo(
  function CardView({ data }: NodeProps<CardNode>) {
    const { card, lit, selected, expanded } = data;
    const actions = use(Actions)!;
    const dim =
      lit && !card.groups.some(({ item, members }) => [item, ...members].some(({ id }) => lit.elements.has(id)));
    const state = {
      cluster: !card.item,
      external: card.item?.external,
      subject: card.subject,
      selected: card.id === selected,
      dim,
    };
    return (
      <div className={`card ${classes(state)}`}>
        <ExpandButton card={card} side="up" expanded={expanded.includes('up')} />
        <div className="card-head">
          <button
            className="name"
            title={card.item?.path}
            aria-pressed={state.selected}
            onClick={() => actions.select(card, card.id)}
            onDoubleClick={() => card.item && actions.focus(card.id)}
          >
            <KindTile kind={card.kind} />
            <span className="grow">
              <span className="title clip">{card.title}</span>
              <span className="subtitle clip">{card.subtitle}</span>
            </span>
          </button>
          {card.memberCount > 0 && (
            <button
              className="toggle"
              aria-expanded={card.open}
              aria-label={`${card.memberCount} members of ${card.title}`}
              onClick={() => actions.toggle(card)}
            >
              {number(card.memberCount)}
              {card.open ? <ChevronDown /> : <ChevronRight />}
            </button>
          )}
        </div>
        {card.rows.length > 0 && (
          <div className="card-rows">
            {card.rows.map((row) => (
              <RowButton key={row.id} card={card} row={row} lit={lit} selected={selected} />
            ))}
          </div>
        )}
        <ExpandButton card={card} side="down" expanded={expanded.includes('down')} />
      </div>
    );
  },
  (before, after) => before.data === after.data,
);
