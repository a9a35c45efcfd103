/** ELK runs in a worker, so that a large layout never freezes the page. */
import ELK, { type ELK as Engine } from 'elkjs/lib/elk-api';
import workerUrl from 'elkjs/lib/elk-worker.min.js?url';

let engine: Engine | undefined;

/** Starts the worker on first use. Calling this early lets it load while the answer is on its way. */
export function elk(): Engine {
  if (!engine) {
    engine = new ELK({ workerUrl, algorithms: ['layered', 'stress'] });
    // The first layout of a worker is by far its slowest, whatever its size.
    const children = ['a', 'b'].map((id) => ({ id, width: 1, height: 1 }));
    void engine.layout({ id: 'warm-up', children, edges: [{ id: 'e', sources: ['a'], targets: ['b'] }] });
  }
  return engine;
}
