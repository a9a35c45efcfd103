import { useEffect, useMemo, useRef, useState, type RefObject } from 'react';
import { arrange, type Arrangement } from '../graph/layout';
import { extend, type Layout } from '../graph/place';
import type { Scene } from '../graph/scene';
import { elk } from './elk';

export interface Drawing {
  /** Which picture this is. Within one, nothing moves that does not have to. */
  picture: string;
  arrangement: Arrangement;
  scene: Scene;
  layout: Layout;
}

/**
 * Asks ELK once for each picture, and fits later scenes into its layout. Until ELK answers, the picture before stays.
 * `anchor` is the card that the user last acted on.
 */
export function useLayout(
  scene: Scene,
  picture: string,
  arrangement: Arrangement,
  anchor: RefObject<string | undefined>,
) {
  const [arranged, setArranged] = useState<Drawing | Error>();
  const shown = useRef<Drawing>(undefined);
  if (arranged instanceof Error) throw arranged;
  const ready = arranged?.picture === picture;

  useEffect(() => {
    if (ready) return;
    let wanted = true;
    arrange(elk(), scene, arrangement).then(
      (layout) => wanted && setArranged({ picture, arrangement, scene, layout }),
      (cause) => wanted && setArranged(new Error('The picture could not be laid out.', { cause })),
    );
    return () => void (wanted = false);
  }, [ready, scene, picture, arrangement]);

  const drawing = useMemo(() => {
    if (!ready) return shown.current;
    const before = shown.current?.picture === arranged.picture ? shown.current : arranged;
    return before.scene === scene ? before : { ...before, scene, layout: extend(before.layout, scene, anchor.current) };
  }, [ready, arranged, scene, anchor]);
  useEffect(() => void (shown.current = drawing), [drawing]);
  return drawing;
}
