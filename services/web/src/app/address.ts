/** The address holds the whole state of a screen, so that every screen can be linked to and Back undoes a step. */
import { useMemo, useSyncExternalStore } from 'react';
import { at, root } from '../api/root';

/** New values for parameters. A list repeats its parameter; null, undefined, false and '' remove it. */
export type Changes = Record<string, string | number | boolean | readonly string[] | null | undefined>;

export function withChanges(params: URLSearchParams, changes: Changes): URLSearchParams {
  const next = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    if (value === null || value === undefined || value === false || value === '') continue;
    for (const one of typeof value === 'object' ? value : [value]) next.append(name, String(one));
  }
  return next;
}

const join = (path: string, params: URLSearchParams) => (params.size > 0 ? `${path}?${params}` : path);
const current = () => new URLSearchParams(location.search);

/** The address of another screen of the same project. A framed explorer may only lead to itself. */
export function href(path: string, changes: Changes = {}): string {
  const page = isEmbedded() && path === '/explore' ? '/embed' : path;
  return join(at(page), withChanges(new URLSearchParams(), { project: current().get('project'), ...changes }));
}

/** The present address with some parameters changed. */
export const here = (changes: Changes) => join(location.pathname, withChanges(current(), changes));

const screen = () => location.pathname.slice(root().length);

export const isEmbedded = () => screen() === '/embed';

export function navigate(to: string, { replace = false } = {}) {
  if (to === location.pathname + location.search + location.hash) return;
  history[replace ? 'replaceState' : 'pushState'](null, '', to);
  dispatchEvent(new PopStateEvent('popstate'));
}

export const change = (changes: Changes, options?: { replace?: boolean }) => navigate(here(changes), options);

/** The list with `value` in it or not. */
export function including<T>(list: readonly T[], value: T, included = !list.includes(value)): T[] {
  return [...list.filter((other) => other !== value), ...(included ? [value] : [])];
}

function subscribe(listener: () => void) {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

export const usePath = () => useSyncExternalStore(subscribe, screen);

/** The secret of an invitation link, `/#invite=…`. */
export const useInvitation = () =>
  useSyncExternalStore(subscribe, () => new URLSearchParams(location.hash.slice(1)).get('invite'));

export function useParams(): URLSearchParams {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => new URLSearchParams(search), [search]);
}

export const useParam = (name: string) => useSyncExternalStore(subscribe, () => current().get(name) ?? undefined);

/** A repeated parameter. The list keeps its identity while other parameters change. */
export function useList(name: string): string[] {
  const text = useSyncExternalStore(subscribe, () => JSON.stringify(current().getAll(name)));
  return useMemo(() => JSON.parse(text) as string[], [text]);
}

/** Undefined means the default project. */
export const useProject = () => useParam('project');

/** Makes plain links within the app change the screen without loading the page again. */
export function followLinks() {
  document.addEventListener('click', (event) => {
    // By attribute, since a link in an SVG has none of the properties of one in HTML.
    const link =
      event.target instanceof Element ? event.target.closest('a[href^="/"]:not([target], [download])') : null;
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const to = link.getAttribute('href')!;
    if (isEmbedded() && !to.startsWith(at('/embed'))) open(to, '_blank', 'noopener');
    else navigate(to);
  });
}
