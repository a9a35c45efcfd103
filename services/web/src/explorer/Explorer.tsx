import { Code2, Link, Share2 } from 'lucide-react';
import { useMemo } from 'react';
import { Subject, Views, type ItemFragment, type ViewFragment } from '../api/generated';
import { useData } from '../api/hooks';
import { change, here, isEmbedded, useParam, useParams } from '../app/address';
import { useTitle } from '../app/Page';
import { useAnswer } from '../diagram/useAnswer';
import { FRESH_PICTURE } from '../diagram/useScene';
import { groupBy, type Answer } from '../graph/answer';
import { Menu, MenuItem, Segmented } from '../ui/controls';
import { KindTile, selecting } from '../ui/elements';
import { copy } from '../ui/feedback';
import { Failure, Loaded, Loading, Notice } from '../ui/states';
import { holderPath, label, number } from '../ui/words';
import { readFilter, writeFilter, type Filter } from './filter';
import { FilterMenu } from './FilterMenu';
import { Start, Unresolved } from './Start';
import { useExploration } from './useExploration';
import { ViewMenu } from './ViewMenu';
import { Workbench } from './Workbench';

const DIRECTIONS = [
  ['UPSTREAM', 'Lineage'],
  ['BOTH', 'Both'],
  ['DOWNSTREAM', 'Impact'],
] as const;
const LEVELS = [
  ['SYSTEM', 'Systems'],
  ['OBJECT', 'Objects'],
  ['PART', 'Parts'],
  ['MEMBER', 'Columns'],
] as const;
const NO_REPLIES: never[] = [];

function tally({ elements }: Answer): string[] {
  const reached = groupBy(elements, ({ reach }) => reach);
  return (['UPSTREAM', 'DOWNSTREAM', 'RELATED'] as const).flatMap((reach) => {
    const found = reached.get(reach);
    return found ? [`${number(found.length)} ${reach.toLowerCase()}`] : [];
  });
}

function ShareMenu({ subject }: { subject: ItemFragment }) {
  const embed = location.origin + here({ id: null, name: subject.path }).replace('/explore?', '/embed?');
  const frame = `<iframe src="${embed.replaceAll('&', '&amp;')}" width="100%" height="600" title="Lineage"></iframe>`;
  return (
    <Menu label="Share" icon={Share2} face={null} className="icon">
      <MenuItem icon={Link} onClick={() => copy(location.href, 'Link')}>
        Copy a link to this picture
      </MenuItem>
      <MenuItem icon={Code2} onClick={() => copy(frame, 'Embed code')}>
        Copy the code to embed it
      </MenuItem>
    </Menu>
  );
}

function Exploration({ subject, views }: { subject: ItemFragment; views: ViewFragment[] }) {
  useTitle(subject.name);
  const [params, asked] = [useParams(), useParam('view')];
  const view = views.find(({ id, name }) => id === asked || name === asked);
  const filter = useMemo(() => readFilter(params, view?.filter), [params, view]);
  const { query, expansion } = useExploration(subject.id, filter);
  const replies = query.data?.replies ?? NO_REPLIES;
  const answer = useAnswer(replies);
  const set = (changed: Partial<Filter>) =>
    change({ ...FRESH_PICTURE, ...writeFilter({ ...filter, ...changed }, view?.filter) });

  const network = filter.layout === 'NETWORK';
  const truncation = replies.find((reply) => reply.truncation)?.truncation;
  const about = [label(subject.kind), holderPath(subject) && `in ${holderPath(subject)}`].filter(Boolean).join(' ');
  return (
    <Workbench
      answer={answer}
      picture={query.data?.picture ?? ''}
      arrangement={query.data?.filter.layout === 'NETWORK' ? 'network' : 'flow'}
      expansion={expansion}
      busy={query.isFetching}
      exportName={subject.name}
      exportSource={['lineage', { id: subject.id, filter: JSON.stringify(filter) }]}
      placeholder={
        query.error ? <Failure error={query.error} retry={query.refetch} /> : query.data ? undefined : <Loading />
      }
      tools={
        <>
          <a className="subject" href={here(selecting(subject.id))} title={subject.path}>
            <KindTile kind={subject.kind} />
            <div className="grow">
              <h1 className="clip">{subject.name}</h1>
              <p className="muted small clip">{[about, ...tally(answer)].join(' · ')}</p>
            </div>
          </a>
          {!network && (
            <>
              <Segmented
                label="Direction"
                options={DIRECTIONS}
                value={filter.direction ?? 'BOTH'}
                onChange={(direction) => set({ direction })}
              />
              <Segmented
                label="Level"
                options={LEVELS}
                value={filter.components ? replies[0]?.level : (filter.level ?? subject.level)}
                onChange={(level) => set({ level, components: null })}
              />
            </>
          )}
          <FilterMenu filter={filter} answer={answer} onChange={set} />
          {!isEmbedded() && <ViewMenu views={views} view={view} filter={filter} />}
        </>
      }
      lastTools={!isEmbedded() && <ShareMenu subject={subject} />}
      notices={
        <>
          {asked && !view && (
            <Notice tone="warn">
              This link’s view was deleted or is not shared with you, so this is the standard one.
            </Notice>
          )}
          {truncation && <Notice tone="warn">{truncation}</Notice>}
          {query.data && !query.isFetching && answer.links.length === 0 && (
            <Notice>
              No flow is known here with these switches. Try another direction or level, or look under Problems for what
              could not be read.
            </Notice>
          )}
        </>
      }
    />
  );
}

/** The subject is `id`, or for links that people write `name`: a dotted suffix. */
export function Explorer() {
  const name = [useParam('id'), useParam('name')].find(Boolean);
  const subject = useData(Subject, name ? { name } : null);
  const views = useData(Views, {});
  if (!name) return <Start />;
  return (
    <Loaded query={subject}>
      {({ resolve }) =>
        resolve.element ? (
          <Loaded query={views}>{({ views }) => <Exploration subject={resolve.element!} views={views} />}</Loaded>
        ) : (
          <Unresolved name={name} {...resolve} />
        )
      }
    </Loaded>
  );
}
