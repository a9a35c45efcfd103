/** The diagram as one SVG that stands alone: for files and for paper. It is always light, and holds no style sheet. */
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { dashesOf, WIRE_LOOKS, type Curve } from '../graph/curves';
import { bounds, type Box } from '../graph/place';
import { HEADER, rowMiddle, textWidth, type Card } from '../graph/scene';
import { lookOf } from '../ui/kinds';

export interface PictureProps {
  cards: Card[];
  boxes: Map<string, Box>;
  curves: Curve[];
}

const MARGIN = 24;

/** SVG text does not clip itself. */
function Text({
  text,
  room,
  size,
  ...rest
}: {
  text: string;
  room: number;
  size: number;
  x: number;
  y: number;
  fill: string;
  fontWeight?: number;
}) {
  const share = room / (textWidth(text) * size);
  const letters = [...text];
  return (
    <text fontSize={size} {...rest}>
      {share >= 1 ? text : `${letters.slice(0, Math.floor(letters.length * share) - 1).join('')}…`}
    </text>
  );
}

function Icon({ kind, ...place }: { kind: string; x: number; y: number; size: number }) {
  const look = lookOf(kind);
  return <look.Icon {...place} color={look.light} style={{ width: place.size, height: place.size }} />;
}

function CardPicture({ card, box: { x, y, width, height } }: { card: Card; box: Box }) {
  const border = card.subject ? { stroke: '#4655d6', strokeWidth: 2 } : { stroke: '#c5cbd6' };
  return (
    <g transform={`translate(${x} ${y})`}>
      <rect
        {...{ width, height }}
        {...border}
        rx={10}
        fill="#fff"
        strokeDasharray={card.item?.external ? '3 3' : undefined}
      />
      <rect x={10} y={10} width={28} height={28} rx={7} fill={lookOf(card.kind).light} opacity={0.12} />
      <Icon kind={card.kind} x={16.5} y={16.5} size={15} />
      <Text text={card.title} room={width - 56} size={13} x={47} y={21} fill="#171c28" fontWeight={600} />
      <Text text={card.subtitle} room={width - 56} size={11} x={47} y={36} fill="#5f687a" />
      {card.rows.length > 0 && <path d={`M1,${HEADER}H${width - 1}`} stroke="#e4e7ed" />}
      {card.rows.map(({ id, role, text, item, subject }, index) => (
        <g key={id} transform={`translate(0 ${rowMiddle(index)})`}>
          {item && <Icon kind={item.kind} x={16} y={-6} size={12} />}
          <Text
            text={role === 'unfold' ? '…' : text}
            room={width - 44}
            size={12}
            x={35}
            y={4}
            fill={subject ? '#4655d6' : '#3f485a'}
          />
        </g>
      ))}
    </g>
  );
}

export function Picture({ cards, boxes, curves }: PictureProps) {
  const all = bounds([...boxes.values(), ...curves.map(({ middle }) => ({ ...middle, width: 0, height: 0 }))]);
  const [x, y, width, height] = [all.x - 2 * MARGIN, all.y - MARGIN, all.width + 4 * MARGIN, all.height + 2 * MARGIN];
  return (
    <svg
      xmlns="http://www.w3.org/2000/svg"
      {...{ width, height }}
      viewBox={`${x} ${y} ${width} ${height}`}
      fontFamily="'Inter Variable', Inter, 'Segoe UI', Helvetica, Arial, sans-serif"
    >
      <rect {...{ x, y, width, height }} fill="#fff" />
      {curves.map(({ wire, line, head }) => (
        <g key={wire.id} fill={WIRE_LOOKS[wire.style].light}>
          <path
            d={line}
            fill="none"
            stroke={WIRE_LOOKS[wire.style].light}
            strokeWidth={wire.inferred ? 2 : 1.4}
            strokeLinecap="round"
            strokeDasharray={dashesOf(wire)}
          />
          <path d={head} />
        </g>
      ))}
      {cards.map((card) => (
        <CardPicture key={card.id} card={card} box={boxes.get(card.id)!} />
      ))}
    </svg>
  );
}

export function toSvg(picture: PictureProps): Blob {
  const holder = document.createElement('div');
  const root = createRoot(holder);
  flushSync(() => root.render(<Picture {...picture} />));
  const text = new XMLSerializer().serializeToString(holder.firstChild!);
  root.unmount();
  return new Blob([text], { type: 'image/svg+xml' });
}

/** Browsers refuse a canvas with a much longer side. */
const LONGEST_SIDE = 12_000;

export async function toPng(picture: PictureProps): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(toSvg(picture));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.min(2, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
