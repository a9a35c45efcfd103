import { List, Network } from 'lucide-react';
import { useRef, type ComponentProps, type ReactNode } from 'react';
import { change, useParam, type Changes } from '../app/address';
import { WithPanel } from '../app/Page';
import { Diagram } from '../diagram/Diagram';
import { useDiagramPanel } from '../diagram/panels';
import type { PictureProps } from '../diagram/Picture';
import { useScene } from '../diagram/useScene';
import type { Answer } from '../graph/answer';
import type { Wire } from '../graph/scene';
import { IconButton } from '../ui/controls';
import { ExportMenu } from '../ui/ExportMenu';
import { spaced } from '../ui/words';
import { AnswerTable } from './AnswerTable';

interface WorkbenchProps extends Pick<ComponentProps<typeof Diagram>, 'picture' | 'arrangement' | 'expansion'> {
  answer: Answer;
  /** The start of the toolbar, and what follows the export button. */
  tools: ReactNode;
  lastTools?: ReactNode;
  notices?: ReactNode;
  /** Shown in place of the answer while there is none. */
  placeholder?: ReactNode;
  busy: boolean;
  exportName: string;
  exportSource: [string, Changes];
}

const typesOf = (wire: Wire) => [...new Set(wire.links.map(({ type, label }) => label ?? spaced(type)))].join(', ');

/** An answer as a diagram or a table, under a toolbar and beside the panel. */
export function Workbench({
  answer,
  tools,
  lastTools,
  notices,
  placeholder,
  busy,
  exportName,
  exportSource,
  ...diagram
}: WorkbenchProps) {
  const network = diagram.arrangement === 'network';
  const scene = useScene(answer, network);
  const drawn = useRef<PictureProps>(undefined);
  const asTable = useParam('as') === 'table';
  return (
    <div className="workbench">
      <div className="toolbar">
        {tools}
        <IconButton
          className="framed"
          icon={asTable ? Network : List}
          label={asTable ? 'Show as a diagram' : 'Show as a table'}
          onClick={() => change({ as: asTable ? null : 'table' })}
        />
        <ExportMenu name={exportName} source={exportSource} picture={asTable ? undefined : () => drawn.current} />
        {lastTools}
      </div>
      {busy && <div className="busy" />}
      {notices}
      <WithPanel panel={useDiagramPanel(answer, scene)}>
        {placeholder ??
          (asTable ? (
            <AnswerTable answer={answer} />
          ) : (
            <Diagram ref={drawn} answer={answer} scene={scene} caption={network ? typesOf : undefined} {...diagram} />
          ))}
      </WithPanel>
    </div>
  );
}
