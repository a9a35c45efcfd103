import { expect, test } from 'vitest';
import { withChanges } from '../app/address';
import { readFilter, writeFilter, type Filter } from './filter';

const none = readFilter(new URLSearchParams());
const view: Filter = { ...none, direction: 'DOWNSTREAM', depth: 2, hiddenKinds: ['view'], influences: true };
const address = (filter: Filter) => withChanges(new URLSearchParams(), writeFilter(filter, view));

test.each<Partial<Filter>>([
  {},
  { depth: null },
  { hiddenKinds: [] },
  { edgeTypes: [] },
  { influences: false, level: 'PART' },
  { scan: 'a&b=c', edgeTypes: ['FEEDS', 'RUNS'] },
])('a filter survives the address: %j', (changed) => {
  const filter = { ...view, ...changed };
  expect(readFilter(new URLSearchParams(address(filter).toString()), view)).toEqual(filter);
});

test('only what differs from the view is written', () => {
  expect(address({ ...view, direction: 'UPSTREAM' }).toString()).toBe('direction=up');
});

test('a value that means nothing is ignored', () => {
  expect(readFilter(new URLSearchParams('level=toString&depth=-3&direction=sideways'))).toEqual(none);
});
