import { Kinds, type Level } from '../api/generated';
import { useData } from '../api/hooks';
import { including } from '../app/address';
import { CheckItem, Menu } from './controls';
import { KindIcon } from './elements';
import { count, label } from './words';

interface KindMenuProps {
  name: string;
  chosen: string[];
  /** What choosing none means. */
  none: string;
  levels?: Level[];
  onChange: (kinds: string[]) => void;
}

/** Chooses any number of kinds. */
export function KindMenu({
  name,
  chosen,
  none,
  levels = ['OBJECT', 'MEMBER', 'PART', 'SYSTEM'],
  onChange,
}: KindMenuProps) {
  const kinds = useData(Kinds, {}).data?.kinds ?? [];
  const face =
    chosen.length === 0 ? none : chosen.length <= 2 ? chosen.map(label).join(', ') : count(chosen.length, 'kind');
  return (
    <Menu label={`${name}: ${face}`} face={face}>
      {levels.map((level) => (
        <div key={level} role="group" aria-label={`${label(level)}s`}>
          <h3>{label(level)}s</h3>
          <div className="kinds">
            {kinds
              .filter((kind) => kind.level === level)
              .map(({ name }) => (
                <CheckItem
                  key={name}
                  checked={chosen.includes(name)}
                  onChange={(on) => onChange(including(chosen, name, on))}
                >
                  <KindIcon kind={name} />
                  {label(name)}
                </CheckItem>
              ))}
          </div>
        </div>
      ))}
    </Menu>
  );
}
