import { Background, MiniMap, ReactFlow, ReactFlowProvider, useReactFlow, ViewportPortal } from '@xyflow/react';
import { Maximize, Minus, Plus, WandSparkles } from 'lucide-react';
import { useEffect, useImperativeHandle, useLayoutEffect, useMemo, useRef, useState, type Ref } from 'react';
import { flushSync } from 'react-dom';
import { change, including, navigate, useList, useParam } from '../app/address';
import type { Answer, Side } from '../graph/answer';
import { curves as curvesOf } from '../graph/curves';
import type { Arrangement } from '../graph/layout';
import { bounds, firstView, withMoves, type Box, type Point } from '../graph/place';
import type { Card, Scene, Wire } from '../graph/scene';
import { IconButton } from '../ui/controls';
import { exploreHref, selecting } from '../ui/elements';
import { lookOf } from '../ui/kinds';
import { usePrinting } from '../ui/printing';
import { Loading } from '../ui/states';
import { count } from '../ui/words';
import { Actions, CardView, type CardActions, type CardNode } from './CardNode';
import { Picture, type PictureProps } from './Picture';
import { useLayout, type Drawing } from './useLayout';
import { useTrace } from './useScene';
import { Legend, Wires } from './Wires';

interface DiagramProps {
  answer: Answer;
  scene: Scene;
  /** Changes when the scene is a new picture, to be laid out afresh, and not a change to the one on the screen. */
  picture: string;
  arrangement?: Arrangement;
  caption?: (wire: Wire) => string;
  expansion?: { sidesOf: (card: Card) => Side[]; toggle: (card: Card, side: Side) => void };
  /** Whether the wheel belongs to the page round the diagram. */
  inPage?: boolean;
  /** Receives what is drawn, for export. */
  ref?: Ref<PictureProps | undefined>;
}

const NODE_TYPES = { card: CardView };
/** A larger picture than this gets a small map of itself. */
const MAP_FROM = { width: 2200, height: 1100 };

/** Dragged cards are in the address as `at=x,y,id`. */
function parseMoves(entries: string[]): Map<string, Point> {
  const found = entries.flatMap((entry) => [.../^(-?\d+),(-?\d+),(.+)$/gs[Symbol.matchAll](entry)]);
  return new Map(found.map(([, x, y, id]) => [id!, { x: Number(x), y: Number(y) }]));
}

/** Adds to or takes from repeated parameters of the address as it is now. */
function edit(lists: Record<string, (list: string[]) => string[]>, options?: { replace: boolean }) {
  const params = new URLSearchParams(location.search);
  change(Object.fromEntries(Object.entries(lists).map(([name, next]) => [name, next(params.getAll(name))])), options);
}

export function Diagram(props: DiagramProps) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ answer, scene, picture, arrangement = 'flow', caption, expansion, inPage, ref }: DiagramProps) {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const anchor = useRef<string>(undefined);
  const [tidied, setTidied] = useState(0);
  const drawing = useLayout(scene, `${picture} ${arrangement} ${tidied}`, arrangement, anchor);
  const lit = useTrace(answer, scene, arrangement === 'flow');
  const [element, cluster, wire, at] = [useParam('select'), useParam('cluster'), useParam('wire'), useList('at')];
  const selected = element ?? cluster;

  const [dragged, setDragged] = useState<[string, Point]>();
  const drawn = useMemo((): PictureProps | undefined => {
    if (!drawing) return undefined;
    const layout = withMoves(drawing.layout, new Map([...parseMoves(at), ...(dragged ? [dragged] : [])]));
    return {
      cards: drawing.scene.cards,
      boxes: layout.boxes,
      curves: curvesOf(drawing.scene.wires, layout, drawing.arrangement),
    };
  }, [drawing, at, dragged]);
  useImperativeHandle(ref, () => drawn, [drawn]);

  const allWires = useParam('wires') === 'all';
  const aside = drawing?.scene.wires.filter((wire) => wire.aside).length ?? 0;
  const visible = useMemo(() => {
    const onRow = answer.items.get(selected ?? '')?.level === 'MEMBER';
    const asked = ({ id, from, to, links }: Wire) =>
      id === wire ||
      from.card === selected ||
      to.card === selected ||
      (onRow && links.some((link) => lit?.links.has(link)));
    return drawn?.curves.filter((curve) => allWires || !curve.wire.aside || asked(curve.wire)) ?? [];
  }, [drawn, allWires, answer, selected, wire, lit]);

  const [paper, setPaper] = useState<PictureProps>();
  usePrinting(() => flushSync(() => setPaper(drawn)));

  const actions = useMemo((): CardActions => {
    const on =
      <Rest extends unknown[]>(act: (card: Card, ...rest: Rest) => void) =>
      (card: Card, ...rest: Rest) => {
        anchor.current = card.id;
        act(card, ...rest);
      };
    return {
      select: on((card, id: string) => change(card.item ? selecting(id) : { ...selecting(null), cluster: id })),
      toggle: on(({ id, open }) =>
        edit({ open: (list) => including(list, id, !open), close: (list) => including(list, id, open) }),
      ),
      showMore: on(({ id, item }) =>
        edit(item ? { full: (list) => [...list, id] } : { unfold: (list) => [...list, id] }),
      ),
      focus: (id) => navigate(exploreHref(id)),
      expand: expansion && on(expansion.toggle),
    };
  }, [expansion]);

  const cards = drawing?.scene.cards;
  const data = useMemo(
    () => (cards ?? []).map((card) => ({ card, lit, selected, expanded: expansion?.sidesOf(card) ?? [] })),
    [cards, lit, selected, expansion],
  );
  const nodes = useMemo(
    () =>
      data.map((data): CardNode => {
        const { id, title } = data.card;
        const { x, y, width, height } = drawn!.boxes.get(id)!;
        return {
          id,
          type: 'card',
          data,
          position: { x, y },
          width,
          height,
          measured: { width, height },
          ariaLabel: title,
        };
      }),
    [data, drawn],
  );
  useViewport(drawing, frame, selected);

  const extent = bounds(drawn?.boxes.values() ?? []);
  function fit() {
    if (drawn)
      void flow.setViewport(firstView(extent, undefined, frame.current!.getBoundingClientRect(), 0.05), {
        duration: 200,
      });
  }

  return (
    <div className="diagram">
      <div className="canvas" ref={frame}>
        <Actions value={actions}>
          <ReactFlow
            aria-label="Lineage diagram"
            nodes={nodes}
            nodeTypes={NODE_TYPES}
            minZoom={0.05}
            maxZoom={2}
            nodesFocusable={false}
            nodesConnectable={false}
            elementsSelectable={false}
            nodeDragThreshold={4}
            deleteKeyCode={null}
            panActivationKeyCode={null}
            zoomOnDoubleClick={false}
            zoomOnScroll={!inPage}
            preventScrolling={!inPage}
            onPaneClick={() => change(selecting(null))}
            onNodeDrag={(_, { id, position }) => setDragged([id, position])}
            onNodeDragStop={(_, { id, position: { x, y } }) => {
              const others = (list: string[]) => list.filter((entry) => !parseMoves([entry]).has(id));
              edit({ at: (list) => [...others(list), `${Math.round(x)},${Math.round(y)},${id}`] }, { replace: true });
              setDragged(undefined);
            }}
            onFocus={({ target }) =>
              target.matches('.card :focus-visible') && reveal(flow, frame.current!, target.getBoundingClientRect())
            }
          >
            <Background gap={22} size={1.2} />
            <ViewportPortal>
              <Wires curves={visible} lit={lit} selected={wire} caption={caption} />
            </ViewportPortal>
            {(extent.width > MAP_FROM.width || extent.height > MAP_FROM.height) && (
              <MiniMap<CardNode>
                pannable
                width={150}
                height={96}
                ariaLabel="Map of the diagram"
                nodeColor={({ data }) => `${lookOf(data.card.kind).light}99`}
              />
            )}
          </ReactFlow>
        </Actions>
        {!drawn && <Loading />}
      </div>
      <div className="paper">{paper && <Picture {...paper} />}</div>
      <div className="diagram-foot">
        <Legend scene={scene} />
        {aside > 0 && (
          <button
            className="button compact"
            title="Wires that skip a column or go back are drawn when you select a card at either end."
            onClick={() => change({ wires: allWires ? null : 'all' })}
          >
            {allWires ? 'Hide' : 'Show'} {count(aside, 'cross link')}
          </button>
        )}
        <IconButton icon={Minus} label="Zoom out" onClick={() => void flow.zoomOut({ duration: 120 })} />
        <IconButton icon={Plus} label="Zoom in" onClick={() => void flow.zoomIn({ duration: 120 })} />
        <IconButton icon={Maximize} label="Fit to the window" onClick={fit} />
        <IconButton
          icon={WandSparkles}
          label="Tidy the layout"
          onClick={() => {
            change({ at: null }, { replace: true });
            setTidied(tidied + 1);
          }}
        />
      </div>
    </div>
  );
}

type Flow = ReturnType<typeof useReactFlow>;

/** Pans just far enough to bring a rectangle of the screen into view. One that is in view stays where it is. */
function reveal(flow: Flow, frame: HTMLElement, target: Box) {
  const room = frame.getBoundingClientRect();
  const shift = (start: 'x' | 'y', size: 'width' | 'height') => {
    const [before, past] = [room[start] - target[start], target[start] + target[size] - room[start] - room[size]];
    return before > 0 ? before + 32 : past > 0 ? -past - 32 : 0;
  };
  const [dx, dy] = [shift('x', 'width'), shift('y', 'height')];
  const { x, y, zoom } = flow.getViewport();
  if (dx || dy) void flow.setViewport({ x: x + dx, y: y + dy, zoom }, { duration: 180 });
}

/** Frames each new picture, and keeps what is selected from being hidden by the panel that opens for it. */
function useViewport(
  drawing: Drawing | undefined,
  frame: React.RefObject<HTMLElement | null>,
  selected: string | undefined,
) {
  const flow = useReactFlow();
  const framed = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (!drawing || !flow.viewportInitialized || framed.current === drawing.picture) return;
    framed.current = drawing.picture;
    const { boxes } = drawing.layout;
    const subject = drawing.scene.cards.find((card) => card.subject);
    void flow.setViewport(
      firstView(bounds(boxes.values()), subject && boxes.get(subject.id), frame.current!.getBoundingClientRect()),
    );
  }, [drawing, flow, frame]);

  useEffect(() => {
    if (selected === undefined) return;
    const later = requestAnimationFrame(() => {
      const target = frame.current?.querySelector('.card [aria-pressed="true"]');
      if (target) reveal(flow, frame.current!, target.getBoundingClientRect());
    });
    return () => cancelAnimationFrame(later);
  }, [selected, flow, frame]);
}
