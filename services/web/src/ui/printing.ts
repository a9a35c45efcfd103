import { useEffect, useEffectEvent } from 'react';

/** Calls `prepare` just before the browser lays the page out for paper. */
export function usePrinting(prepare: () => void) {
  const listener = useEffectEvent(prepare);
  useEffect(() => {
    const call = () => listener();
    addEventListener('beforeprint', call);
    return () => removeEventListener('beforeprint', call);
  }, []);
}
