/** The panels for what a diagram holds besides elements: its wires and clusters. */
import type { ReactNode } from 'react';
import { here, useList, useParam } from '../app/address';
import type { Answer } from '../graph/answer';
import { WIRE_LOOKS } from '../graph/curves';
import type { Card, Scene, Wire } from '../graph/scene';
import { ElementList } from '../panel/ElementList';
import { Panel } from '../panel/Panel';
import { LinkSteps } from '../panel/Steps';
import { KindTile, selecting } from '../ui/elements';
import { count, spaced } from '../ui/words';
import { WireSample } from './Wires';

function ClusterPanel({ card }: { card: Card }) {
  const shown = useList('show');
  const members = new Map(card.groups.map((group) => [group.item, group.members.length]));
  return (
    <Panel title={card.title} subtitle={card.subtitle} tile={<KindTile kind={card.kind} />}>
      <p className="muted">Choose one to bring it into the picture and light its path.</p>
      <ElementList
        key={card.id}
        elements={[...members.keys()]}
        note={(item) => (members.get(item) ? count(members.get(item)!, 'member') : undefined)}
        link={({ id }) => here({ ...selecting(id), show: [...shown, id] })}
      />
    </Panel>
  );
}

function WirePanel({ wire, answer, scene }: { wire: Wire; answer: Answer; scene: Scene }) {
  const nameOf = (end: 'from' | 'to') => {
    const ids = new Set(wire.links.map((link) => link[end]));
    const card = scene.cards.find(({ id }) => id === wire[end].card)!;
    return (ids.size === 1 && answer.items.get([...ids][0]!)?.name) || card.title;
  };
  return (
    <Panel
      title={`${nameOf('from')} → ${nameOf('to')}`}
      subtitle={
        <>
          <WireSample style={wire.style} inferred={wire.inferred} />
          {WIRE_LOOKS[wire.style].name}
        </>
      }
    >
      {wire.style === 'business' ? (
        <p>
          People stated this in the dictionary: {wire.links.map(({ label, type }) => label ?? spaced(type)).join(', ')}.
        </p>
      ) : (
        <LinkSteps key={wire.id} links={wire.links} items={answer.items} />
      )}
    </Panel>
  );
}

export function useDiagramPanel(answer: Answer, scene: Scene): ReactNode {
  const [wireId, clusterId] = [useParam('wire'), useParam('cluster')];
  const wire = scene.wires.find(({ id }) => id === wireId);
  const card = scene.cards.find(({ id }) => id === clusterId);
  return wire ? <WirePanel wire={wire} answer={answer} scene={scene} /> : card && <ClusterPanel card={card} />;
}
