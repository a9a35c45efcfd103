import { Download, FileSpreadsheet, FileText, Image, Printer, Workflow } from 'lucide-react';
import { send } from '../api/client';
import { href, type Changes } from '../app/address';
import { toPng, toSvg, type PictureProps } from '../diagram/Picture';
import { Menu, MenuItem } from './controls';
import { attempt, save } from './feedback';

const FORMATS = [
  ['xlsx', 'Excel workbook', FileSpreadsheet],
  ['csv', 'CSV', FileSpreadsheet],
  ['json', 'JSON', FileText],
  ['html', 'Printable list', FileText],
  ['mmd', 'Mermaid', Workflow],
  ['dot', 'Graphviz DOT', Workflow],
  ['graphml', 'GraphML', Workflow],
] as const;

/** Saves a file of the API. A plain link could not send the token. */
export async function download(file: string, address: string) {
  save(file, await (await send(address)).blob());
}

interface ExportMenuProps {
  /** The name of the saved file, without its ending. */
  name: string;
  /** The export of the API, and its parameters. */
  source: [name: string, parameters: Changes];
  /** A list has no graph formats. */
  list?: boolean;
  picture?: () => PictureProps | undefined;
  compact?: boolean;
}

export function ExportMenu({ name, source: [source, parameters], list, picture, compact }: ExportMenuProps) {
  async function savePicture(ending: string, draw: (drawn: PictureProps) => Blob | Promise<Blob>) {
    const drawn = picture?.();
    if (drawn) save(`${name}.${ending}`, await draw(drawn));
  }
  return (
    <Menu label="Export" icon={Download} className={compact ? 'compact' : ''}>
      {picture && (
        <>
          <h3>The picture</h3>
          <MenuItem icon={Image} onClick={() => attempt(savePicture('png', toPng))}>
            PNG
          </MenuItem>
          <MenuItem icon={Image} onClick={() => attempt(savePicture('svg', toSvg))}>
            SVG
          </MenuItem>
        </>
      )}
      <h3>The whole answer</h3>
      {FORMATS.filter(([, , icon]) => !list || icon !== Workflow).map(([ending, text, icon]) => (
        <MenuItem
          key={ending}
          icon={icon}
          onClick={() => attempt(download(`${name}.${ending}`, href(`/export/${source}.${ending}`, parameters)))}
        >
          {text}
        </MenuItem>
      ))}
      {!compact && (
        <>
          <hr />
          <MenuItem icon={Printer} onClick={() => setTimeout(print)}>
            Print
          </MenuItem>
        </>
      )}
    </Menu>
  );
}
