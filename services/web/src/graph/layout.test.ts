import ELK from 'elkjs/lib/elk.bundled';
import { expect, test } from 'vitest';
import { merge } from './answer';
import { curves } from './curves';
import { arrange } from './layout';
import { extend, firstView, overlap, type Layout } from './place';
import { answerOf, randomLines, reply, sceneOf, times } from './testing';

const elk = new ELK();

function overlaps({ boxes }: Layout) {
  const all = [...boxes];
  return all.flatMap(([id, box], index) =>
    all
      .slice(0, index)
      .filter(([, other]) => overlap(box, other))
      .map(([other]) => [id, other]),
  );
}

test('upstream is on the left', async () => {
  const { boxes } = await arrange(elk, sceneOf(answerOf('d.B', ['d.B => d.C', 'd.A => d.B'])), 'flow');
  expect([...boxes].sort(([, a], [, b]) => a.x - b.x).map(([id]) => id)).toEqual(['d.A', 'd.B', 'd.C']);
});

test.each(
  [1, 2, 3].flatMap(
    (seed) =>
      [
        [seed, 'flow'],
        [seed, 'network'],
      ] as const,
  ),
)('no cards overlap and every wire has a shape, seed %i as a %s', async (seed, arrangement) => {
  const scene = sceneOf(answerOf('db0.T0.c0', randomLines(seed, 18)));
  const layout = await arrange(elk, scene, arrangement);
  expect(overlaps(layout)).toEqual([]);
  const shapes = curves(scene.wires, layout, arrangement);
  expect(shapes).toHaveLength(scene.wires.length);
  expect(shapes.filter(({ line, head }) => (line + head).includes('NaN'))).toEqual([]);
});

test('expanding and unfolding move no card', async () => {
  const first = reply(
    'd.S',
    times(40, (n) => `d.S => d.T${n}`),
  );
  const before = await arrange(elk, sceneOf(merge([first])), 'flow');
  const more = reply('d.T1', [...times(6, (n) => `d.T1 => d.U${n}`), 'd.Other => d.T1']);
  const unfolded = [...before.boxes.keys()].filter((id) => id.startsWith('cluster'));
  const after = extend(before, sceneOf(merge([first, more]), { unfolded }), 'd.T1');

  for (const [id, box] of before.boxes) expect(after.boxes.get(id)).toEqual(box);
  expect(after.boxes.size).toBe(before.boxes.size + 15);
  expect(overlaps(after)).toEqual([]);
  expect(after.boxes.get('d.U0')!.x).toBeGreaterThan(after.boxes.get('d.T1')!.x);
  expect(after.boxes.get('d.Other')!.x).toBeLessThan(after.boxes.get('d.T1')!.x);
});

test('a card that opens stays where it is, and its column makes room', async () => {
  const answer = answerOf(
    'd.S.x',
    times(40, (n) => `d.S.x -> d.T${n % 5}.c${n}`),
  );
  const before = await arrange(elk, sceneOf(answer, { closed: times(5, (n) => `d.T${n}`) }), 'flow');
  const after = extend(before, sceneOf(answer), 'd.T2');
  expect(after.boxes.get('d.T2')!.y).toBe(before.boxes.get('d.T2')!.y);
  expect(after.boxes.get('d.S')).toEqual(before.boxes.get('d.S'));
  expect(overlaps(after)).toEqual([]);
});

test('a picture too large to read whole opens at its subject', () => {
  const subject = { x: 4000, y: 100, width: 200, height: 48 };
  const { x, zoom } = firstView({ x: 0, y: 0, width: 8000, height: 400 }, subject, { width: 1000, height: 800 });
  expect(zoom).toBeGreaterThan(0.6);
  expect(4100 * zoom + x).toBeCloseTo(500);
});
