import { useCallback } from 'react';
import { SourceAt, type LocationFragment } from '../api/generated';
import { useData } from '../api/hooks';
import type * as editor from './editor';
import { Loaded } from './states';

/** A ref that mounts an editor once CodeMirror has loaded. */
export function mountEditor(create: (module: typeof editor, parent: Element) => { destroy: () => void }) {
  return (parent: HTMLDivElement) => {
    let gone = false;
    const made = import('./editor').then((module) => (gone ? undefined : create(module, parent)));
    return () => {
      gone = true;
      void made.then((view) => view?.destroy());
    };
  };
}

export function Code({
  file,
  text,
  firstLine = 1,
  from = 0,
  to = 0,
}: Partial<editor.Excerpt> & { file: string; text: string }) {
  const mount = useCallback(
    (parent: HTMLDivElement) => mountEditor(({ view }) => view(parent, { file, text, firstLine, from, to }))(parent),
    [file, text, firstLine, from, to],
  );
  return <div className="code-view" ref={mount} />;
}

/** A span longer than this is a whole definition, which highlighting would only make harder to read. */
const LONGEST_MARK = 1200;

/** The lines round a place in a scanned document, with the place highlighted. */
export function CodeAt({ location, whole = false }: { location: LocationFragment; whole?: boolean }) {
  const { scan, file, line, start, end } = location;
  const query = useData(SourceAt, { scan, file, start, end, context: 300 });
  return (
    <figure className="code">
      <figcaption title={`${file}, in the scan ${scan}`}>
        <span className="grow break">{file}</span>
        <span className="nowrap">line {line}</span>
      </figcaption>
      <Loaded query={query}>
        {({ source }) =>
          source ? (
            <Code {...source} file={file} to={whole && end - start > LONGEST_MARK ? source.from : source.to} />
          ) : (
            <p className="muted padded">This file is no longer part of the scan.</p>
          )
        }
      </Loaded>
    </figure>
  );
}
