/** What the explorer shows while it has no subject. */
import { SearchX, Waypoints } from 'lucide-react';
import { here, navigate } from '../app/address';
import { useTitle } from '../app/Page';
import { KindIcon, type Named } from '../ui/elements';
import { Picker } from '../ui/Finder';
import { Empty } from '../ui/states';
import { label } from '../ui/words';

const about = ({ id }: Named) => here({ id, name: null });

const choose = (
  <Picker
    label="Subject"
    value={null}
    placeholder="Choose a table, column, measure or report"
    onPick={(element) => navigate(about(element))}
  />
);

export function Start() {
  useTitle('Explorer');
  return (
    <Empty icon={Waypoints} title="Where does it come from? What breaks if it changes?" action={choose}>
      Choose anything in the project to see its lineage and impact. Press <kbd>/</kbd> to search from any screen.
    </Empty>
  );
}

export function Unresolved({
  name,
  candidates,
  suggestions,
}: {
  name: string;
  candidates: Named[];
  suggestions: Named[];
}) {
  useTitle(name);
  const offered = [...candidates, ...suggestions];
  const list = (
    <ul className="box list choices">
      {offered.map((element) => (
        <li key={element.id}>
          <a className="item" href={about(element)}>
            <KindIcon kind={element.kind} />
            <span className="grow break">{element.path}</span>
            <span className="muted small">{label(element.kind)}</span>
          </a>
        </li>
      ))}
    </ul>
  );
  return (
    <Empty
      icon={SearchX}
      title={candidates.length > 0 ? `Several things are called ${name}` : `Nothing is called ${name}`}
      action={offered.length > 0 ? list : choose}
    >
      {offered.length > 0
        ? 'Did you mean one of these?'
        : 'It may have been renamed or removed, or be in another project.'}
    </Empty>
  );
}
