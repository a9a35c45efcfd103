/** CodeMirror, set up for this app. It is loaded when the first piece of code is shown. */
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { MSSQL, sql } from '@codemirror/lang-sql';
import { xml } from '@codemirror/lang-xml';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { cypher } from '@codemirror/legacy-modes/mode/cypher';
import { sas } from '@codemirror/legacy-modes/mode/sas';
import { EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { nonce } from '../nonce';

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName], color: 'light-dark(#6a35c9, #c3aaff)' },
  { tag: [tags.string, tags.attributeValue], color: 'light-dark(#0b6b4f, #7fd8b0)' },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], color: 'light-dark(#a34508, #fbb27c)' },
  {
    tag: [tags.typeName, tags.attributeName, tags.propertyName, tags.standard(tags.name)],
    color: 'light-dark(#1a56c4, #94b8ff)',
  },
  { tag: tags.special(tags.string), color: 'inherit' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

const theme = EditorView.theme({
  '&': { fontSize: '11.5px' },
  '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-2px' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.65' },
  '.cm-content': { caretColor: 'var(--ink)', padding: '6px 0' },
  '.cm-gutters': { background: 'var(--ground)', color: 'var(--muted)', border: 'none', padding: '0 4px' },
  '.evidence': { background: 'var(--mark)', color: 'inherit', borderRadius: '2px', padding: '2px 0' },
});

function languageOf(file: string, text: string): Extension {
  const extension = file.split('.').at(-1)!.toLowerCase();
  if (extension === 'sql') return sql({ dialect: MSSQL });
  if (extension === 'sas') return StreamLanguage.define(sas);
  if (extension === 'cypher') return StreamLanguage.define(cypher);
  if (/^\s*</.test(text)) return xml();
  return /^\s*[{["]/.test(text) ? json() : [];
}

const common = (label: string, file: string, text: string) => [
  EditorView.cspNonce.of(nonce),
  EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
  EditorView.lineWrapping,
  EditorState.tabSize.of(2),
  theme,
  syntaxHighlighting(colours),
  languageOf(file, text),
];

export interface Excerpt {
  file: string;
  text: string;
  firstLine: number;
  from: number;
  to: number;
}

/** Shows code that cannot be changed, scrolled to its highlighted span. */
export function view(parent: Element, { file, text, firstLine, from, to }: Excerpt): EditorView {
  // CodeMirror counts a line break as one character, however it was written.
  const [start, end] = [from, to].map((offset) => text.slice(0, offset).replaceAll('\r\n', '\n').length) as [
    number,
    number,
  ];
  const marks = end > start ? [Decoration.mark({ class: 'evidence', tagName: 'mark' }).range(start, end)] : [];
  const editor = new EditorView({
    parent,
    doc: text,
    extensions: [
      common(`Code of ${file}`, file, text),
      EditorState.readOnly.of(true),
      lineNumbers({ formatNumber: (line) => String(line + firstLine - 1) }),
      EditorView.decorations.of(Decoration.set(marks)),
    ],
  });
  editor.dispatch({ effects: EditorView.scrollIntoView(start, { y: 'start', yMargin: 62 }) });
  return editor;
}

export interface Editing {
  label: string;
  /** A file name, for its language. */
  file: string;
  text: string;
  onChange: (text: string) => void;
  onRun: () => void;
}

export function edit(parent: Element, { label, file, text, onChange, onRun }: Editing): EditorView {
  const run = () => (onRun(), true);
  return new EditorView({
    parent,
    doc: text,
    extensions: [
      common(label, file, text),
      lineNumbers(),
      history(),
      // Typing over coloured text makes the browser add inline styles, which the content security policy refuses.
      EditorView.domEventHandlers({
        beforeinput({ inputType, data }, editor) {
          if (inputType !== 'insertText' || !data || editor.state.selection.main.empty) return false;
          editor.dispatch(editor.state.replaceSelection(data), { userEvent: 'input.type' });
          return true;
        },
      }),
      keymap.of([{ key: 'Mod-Enter', run }, ...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ],
  });
}
