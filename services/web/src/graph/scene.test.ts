import { describe, expect, test } from 'vitest';
import { merge, within } from './answer';
import { UNFOLD_STEP } from './fold';
import { HEADER, rowMiddle, type Scene } from './scene';
import { answerOf, randomLines, reply, sceneOf, times } from './testing';
import { trace } from './trace';

const card = (scene: Scene, id: string) => scene.cards.find((card) => card.id === id)!;
const clusters = (scene: Scene) => scene.cards.filter((card) => !card.item);
const joins = (scene: Scene) => scene.wires.map(({ from, to }) => `${from.card} ${to.card}`).sort();

describe('cards and wires', () => {
  const answer = answerOf('db.A.x', ['db.A.x -> db.B.p', 'db.A.x -> db.B.q', 'db.A.x ~> db.C', 'db.C has db.C.r']);

  test('members are rows of their object, and wires end at the rows', () => {
    const scene = sceneOf(answer);
    expect(card(scene, 'db.B').rows.map((row) => row.text)).toEqual(['p', 'q']);
    expect(scene.wires.map(({ to, style }) => [to.card, to.y, style])).toEqual([
      ['db.B', rowMiddle(0), 'value'],
      ['db.B', rowMiddle(1), 'value'],
      ['db.C', HEADER / 2, 'rows'],
    ]);
  });

  test('closing a card joins its wires at the header and keeps its width', () => {
    const scene = sceneOf(answer, { closed: ['db.B'] });
    expect(scene.wires.filter(({ to }) => to.card === 'db.B').map(({ to, links }) => [to.y, links.length])).toEqual([
      [HEADER / 2, 2],
    ]);
    expect(card(scene, 'db.B').width).toBe(card(sceneOf(answer), 'db.B').width);
  });

  test('a long card lists some members, and always the one asked for', () => {
    const wide = answerOf(
      'db.A.x',
      times(40, (n) => `db.A.x -> db.B.c${n}`),
    );
    const rows = card(sceneOf(wide, { shown: ['db.B.c39'] }), 'db.B').rows.map((row) => row.text);
    expect(rows.slice(-3)).toEqual(['c11', 'c39', '27 more']);
    expect(card(sceneOf(wide, { full: ['db.B'] }), 'db.B').rows).toHaveLength(40);
  });

  test('a procedure is named on what it writes, and joins nothing', () => {
    const scene = sceneOf(
      answerOf('db.A', ['db.B => db.A by db.load', 'db.D => db.C by db.load', 'db.job runs db.load']),
    );
    expect(card(scene, 'db.load')).toBeUndefined();
    expect(card(scene, 'db.A').rows).toMatchObject([{ role: 'writer', text: 'by load' }]);
    expect(joins(scene)).toEqual(['db.B db.A', 'db.D db.C', 'db.job db.A', 'db.job db.C']);
  });

  test('an equivalence stated both ways is one wire', () => {
    expect(sceneOf(answerOf('a.T', ['a.T is b.T', 'b.T is a.T'])).wires).toHaveLength(1);
  });
});

describe('folding', () => {
  const lines = times(5000, (n) => `db.S.x -> mart.T${n % 500}.c${Math.floor(n / 500)}`);
  const fan = answerOf('db.S.x', lines);

  test('5,000 columns in 500 tables are a handful of cards', () => {
    const scene = sceneOf(fan);
    expect(scene.cards).toHaveLength(6);
    expect(clusters(scene)).toMatchObject([{ title: '496 tables', subtitle: '4,960 columns in mart' }]);
  });

  test('a cluster gives up a step at a time, or the one that is asked for', () => {
    const { id } = clusters(sceneOf(fan))[0]!;
    expect(sceneOf(fan, { unfolded: [id, id] }).cards).toHaveLength(6 + 2 * UNFOLD_STEP);
    expect(card(sceneOf(fan, { shown: ['mart.T499.c3'] }), 'mart.T499').origin).toBe(id);
  });

  test('a long chain is cut off in length', () => {
    const scene = sceneOf(
      answerOf(
        'db.T0',
        times(2000, (n) => `db.T${n} => db.T${n + 1}`),
      ),
    );
    expect(scene.cards.length).toBeLessThan(20);
  });

  test('an expansion, however large, folds nothing that was in view', () => {
    const first = reply(
      'db.S',
      times(9, (n) => `db.S => db.T${n}`),
    );
    const grown = sceneOf(
      merge([
        first,
        reply(
          'db.T0',
          times(300, (n) => `db.T0 => db.U${n}`),
        ),
      ]),
    );
    expect(grown.cards.map(({ id }) => id)).toEqual(
      expect.arrayContaining(sceneOf(merge([first])).cards.map(({ id }) => id)),
    );
    expect(grown.cards.filter((card) => card.subject)).toHaveLength(1);
    expect(grown.cards.length).toBeLessThan(20);
  });

  test.each(times(12, (seed) => seed + 1))('nothing is lost or shown twice, seed %i', (seed) => {
    const answer = answerOf('db0.T0.c0', randomLines(seed, seed * 40));
    const scene = sceneOf(answer);
    const homes = scene.cards.flatMap(({ id, groups }) =>
      groups.flatMap(({ members }) => members.map((member) => [member.id, id] as const)),
    );
    expect(homes.map(([id]) => id).sort()).toEqual(answer.elements.map(({ id }) => id).sort());
    const home = new Map(homes);
    const drawn = new Set(scene.wires.flatMap((wire) => wire.links));
    expect(answer.links.filter((link) => home.get(link.from) !== home.get(link.to) && !drawn.has(link))).toEqual([]);
    expect(scene.cards.length).toBeLessThan(100);
  });
});

describe('paths', () => {
  test('a column lights what it comes from and goes to, but not the other inputs of those', () => {
    const { links } = answerOf('d.B.x', [
      'd.A.x -> d.B.x',
      'd.A.x -> d.B.y',
      'd.B.x -> d.C.x',
      'd.B.y -> d.C.x',
      'd.C.x -> d.B.x',
    ]);
    expect([...trace(links.slice(0, 4), ['d.B.x']).elements].sort()).toEqual(['d.A.x', 'd.B.x', 'd.C.x']);
    expect(trace(links, ['d.B.x']).links.size).toBe(5);
  });

  test('a filter lights the members of the table that it filters', () => {
    const { links } = answerOf('d.A.x', ['d.A.x ~> d.B', 'd.B has d.B.y', 'd.B.y -> d.C.z']);
    expect(trace(links, ['d.A.x']).elements).toContain('d.C.z');
  });

  test("a column's path over a picture of objects is bridged across what the picture lacks", () => {
    const path = within(
      reply('d.A.x', ['d.A.x -> d.Temp.x', 'd.Temp.x -> d.Temp.x', 'd.Temp.x -> d.B.x']),
      new Set(['d.A', 'd.B']),
    );
    expect(path.edges).toMatchObject([{ from: 'd.A.x', to: 'd.B.x', bridged: true }]);
  });
});
