import { useMemo } from 'react';
import { Down, Subject, Up, type ItemFragment, type Level } from '../api/generated';
import { useData } from '../api/hooks';
import { useParam } from '../app/address';
import { WithPanel } from '../app/Page';
import { Diagram } from '../diagram/Diagram';
import { useDiagramPanel } from '../diagram/panels';
import { useAnswer } from '../diagram/useAnswer';
import { useScene } from '../diagram/useScene';
import { Loaded } from '../ui/states';

function Work({ subject }: { subject: ItemFragment }) {
  const v = { id: subject.id, level: useParam('level') as Level };
  const [up, down] = [useData(Up, v).data?.lineage, useData(Down, v).data?.reverseLineage];
  const replies = useMemo(
    () =>
      up && down
        ? [
            {
              elements: [...up.elements, ...down.elements],
              containers: [...up.containers, ...down.containers],
              edges: [...up.edges, ...down.edges],
            },
          ]
        : [],
    [up, down],
  );
  const answer = useAnswer(replies);
  const scene = useScene(answer);
  return (
    <WithPanel panel={useDiagramPanel(answer, scene)}>
      <div className="workbench">
        {replies.length > 0 && <Diagram answer={answer} scene={scene} picture={JSON.stringify(v)} />}
      </div>
    </WithPanel>
  );
}
export function Explorer() {
  const [id, name] = [useParam('id'), useParam('name')];
  return (
    <Loaded query={useData(Subject, { name: id ?? name ?? '' })}>
      {({ resolve }) => (resolve.element ? <Work subject={resolve.element} /> : JSON.stringify(resolve))}
    </Loaded>
  );
}
