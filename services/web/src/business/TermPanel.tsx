import { BookOpen } from 'lucide-react';
import { Term } from '../api/generated';
import { useData } from '../api/hooks';
import { href } from '../app/address';
import { Panel } from '../panel/Panel';
import { KindTile } from '../ui/elements';
import { Loaded } from '../ui/states';
import { StatusBadge } from './parts';

/** A term that is selected in a picture. */
export function TermPanel({ name }: { name: string }) {
  const query = useData(Term, { name });
  return (
    <Panel
      title={name}
      tile={<KindTile kind="term" />}
      subtitle={
        <>
          Term <StatusBadge status={query.data?.term?.status} />
        </>
      }
    >
      <Loaded query={query}>
        {({ term }) => <p className="lines">{term?.description ?? 'It has no description yet.'}</p>}
      </Loaded>
      <a className="button" href={href('/glossary', { term: name })}>
        <BookOpen />
        Open in the glossary
      </a>
    </Panel>
  );
}
