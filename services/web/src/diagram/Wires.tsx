import { memo } from 'react';
import { change } from '../app/address';
import { dashesOf, WIRE_LOOKS, type Curve } from '../graph/curves';
import type { Scene, Wire, WireStyle } from '../graph/scene';
import type { Trace } from '../graph/trace';
import { KindIcon, selecting } from '../ui/elements';
import { label } from '../ui/words';
import { classes } from './CardNode';

const colour = (style: WireStyle) => ({ color: `light-dark(${WIRE_LOOKS[style].light}, ${WIRE_LOOKS[style].dark})` });

interface WireProps extends Pick<Curve, 'line' | 'head'>, Pick<Wire, 'id' | 'style' | 'inferred'> {
  state: string;
}

/** Takes plain values, so that a drag draws again only the wires whose shape it changes. */
const WirePath = memo(function WirePath({ id, line, head, style, inferred, state }: WireProps) {
  return (
    <g className={`wire ${style} ${state}`} style={colour(style)}>
      <path className="line" d={line} strokeDasharray={dashesOf({ style, inferred })} />
      <path className="head" d={head} />
      <path
        className="reach nopan"
        d={line}
        onClick={(event) => {
          event.stopPropagation();
          change({ ...selecting(null), wire: id });
        }}
      />
    </g>
  );
});

interface WiresProps {
  curves: Curve[];
  lit: Trace | undefined;
  selected: string | undefined;
  caption?: (wire: Wire) => string;
}

/** All wires are one layer under the cards. Their ends are computed, so that no row needs measuring. */
export function Wires({ curves, lit, selected, caption }: WiresProps) {
  const onPath = new Set(curves.filter(({ wire }) => lit && wire.links.some((link) => lit.links.has(link))));
  return (
    <svg className="wires" aria-hidden>
      {[...curves.filter((curve) => !onPath.has(curve)), ...onPath].map((curve) => {
        const { id, style, inferred } = curve.wire;
        const state = classes({
          inferred,
          faint: curve.wire.aside || curve.wire.from.card === curve.wire.to.card,
          lit: onPath.has(curve),
          dim: lit && !onPath.has(curve),
          selected: id === selected,
        });
        return <WirePath key={id} {...{ id, style, inferred, state }} line={curve.line} head={curve.head} />;
      })}
      {caption &&
        curves.map((curve) => (
          <g key={curve.wire.id} className={classes({ wire: true, dim: lit && !onPath.has(curve) })}>
            <text {...curve.middle}>{caption(curve.wire)}</text>
          </g>
        ))}
    </svg>
  );
}

export function WireSample({ style, inferred = false }: { style: WireStyle; inferred?: boolean }) {
  return (
    <svg width="24" height="8" className={classes({ wire: true, inferred })} style={colour(style)} aria-hidden>
      <path className="line" d="M1,4H23" strokeDasharray={dashesOf({ style, inferred })} />
    </svg>
  );
}

/** Explains the kinds and wires that are in the picture, and no others. */
export function Legend({ scene }: { scene: Scene }) {
  const kinds = new Set(
    scene.cards.flatMap((card) => [
      card.kind,
      ...card.rows.flatMap((row) => (row.role === 'writer' ? [row.item!.kind] : [])),
    ]),
  );
  const styles = new Set(scene.wires.map((wire) => wire.style));
  return (
    <ul className="legend" aria-label="Legend">
      {[...kinds].sort().map((kind) => (
        <li key={kind}>
          <KindIcon kind={kind} />
          {label(kind)}
        </li>
      ))}
      {[...styles]
        .sort()
        .reverse()
        .map((style) => (
          <li key={`wire ${style}`}>
            <WireSample style={style} />
            {WIRE_LOOKS[style].name}
          </li>
        ))}
      {scene.wires.some((wire) => wire.inferred) && (
        <li>
          <WireSample style="value" inferred />
          Inferred
        </li>
      )}
    </ul>
  );
}
