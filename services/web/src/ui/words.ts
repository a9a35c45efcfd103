/** How numbers, names and times are put into words. */

const SPECIAL: Record<string, string> = {
  kpi: 'KPI',
  sql: 'SQL',
  dax: 'DAX',
  mdx: 'MDX',
  url: 'URL',
  map: 'information map',
};

/** `temp_column` and `LINKS_TO` as `temp column` and `links to`. */
export const spaced = (name: string) => SPECIAL[name] ?? name.toLowerCase().replaceAll('_', ' ');

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const label = (name: string) => capital(spaced(name));

export const number = (value: number) => value.toLocaleString('en');

export function plural(noun: string): string {
  if (/[^aeiou]y$/.test(noun)) return `${noun.slice(0, -1)}ies`;
  return /(s|x|ch)$/.test(noun) ? `${noun}es` : `${noun}s`;
}

export const count = (value: number, noun: string) => `${number(value)} ${value === 1 ? noun : plural(noun)}`;

export const when = (time: string | null | undefined) =>
  time ? new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }) : '';

/** The dotted name of what holds an element. */
export const holderPath = ({ path, name }: { path: string; name: string }) =>
  path.endsWith(name) ? path.slice(0, Math.max(0, path.length - name.length - 1)) : path;
