import { Folder, FolderSearch, ScanLine } from 'lucide-react';
import { useEffect } from 'react';
import { Browse as BrowseQuery, type BrowseQuery as Listing } from '../api/generated';
import { useData } from '../api/hooks';
import { change, href, useParam } from '../app/address';
import { Page } from '../app/Page';
import { ElementTable, KindIcon } from '../ui/elements';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded } from '../ui/states';
import { PAGE, Pager, useOffset } from '../ui/Table';
import { capital, count, plural, spaced } from '../ui/words';

/** A place in the tree of scan, kind and folder. */
interface Shelf {
  scan?: string | null;
  kind?: string | null;
  folder?: string | null;
}

type Group = Listing['browse']['groups'][number];

const kindsTitle = (kind: string) => capital(plural(spaced(kind)));
const textOf = ({ name, kind, folder }: Group) => (kind && !folder ? kindsTitle(kind) : name);
const iconOf = ({ kind, folder }: Group) => (folder ? <Folder /> : kind ? <KindIcon kind={kind} /> : <ScanLine />);
const shelfOf = ({ scan, kind, folder }: Shelf) => ({ scan: scan || null, kind: kind || null, folder: folder || null });

function holds(outer: Shelf, inner: Shelf) {
  const inFolder = !outer.folder || `${inner.folder}/`.startsWith(`${outer.folder}/`);
  return outer.scan === inner.scan && (!outer.kind || outer.kind === inner.kind) && inFolder;
}

const useShelf = (shelf: Shelf, offset = 0) => useData(BrowseQuery, { ...shelfOf(shelf), first: PAGE, offset });

/** The groups of a shelf, opened along the way to the chosen one. */
function Branch({ shelf, chosen }: { shelf: Shelf; chosen: Shelf }) {
  const groups = useShelf(shelf).data?.browse.groups ?? [];
  if (groups.length === 0) return null;
  return (
    <ul>
      {groups.map((group) => (
        <li key={group.name}>
          <SideLink
            to={href('/browse', shelfOf(group))}
            text={textOf(group)}
            icon={iconOf(group)}
            count={group.count}
            current={holds(group, chosen) && holds(chosen, group)}
          />
          {holds(group, chosen) && <Branch shelf={group} chosen={chosen} />}
        </li>
      ))}
    </ul>
  );
}

function Contents({ groups, total, elements }: Listing['browse']) {
  if (groups.length === 0 && total === 0) {
    return (
      <Empty icon={FolderSearch} title="Nothing here">
        Scan a folder with <code>lineal scan PATH</code>, or choose another part of the tree.
      </Empty>
    );
  }
  return (
    <>
      {groups.length > 0 && (
        <ul className="shelves">
          {groups.map((group) => (
            <li key={group.name}>
              <a className="box item" href={href('/browse', shelfOf(group))}>
                <span className="tile">{iconOf(group)}</span>
                <span className="grow">
                  <span className="strong break">{textOf(group)}</span>
                  <span className="muted small">{count(group.count, 'object')}</span>
                </span>
              </a>
            </li>
          ))}
        </ul>
      )}
      {total > 0 && (
        <div className="box">
          <ElementTable
            label="Objects"
            rows={elements}
            more={[{ title: 'Members', value: (row) => row.memberCount, className: 'muted figure' }]}
          />
          <Pager total={total} />
        </div>
      )}
    </>
  );
}

export function Browse() {
  const scans = useShelf({}).data?.browse.groups;
  const only = scans?.length === 1 ? scans[0]!.scan : undefined;
  const chosen = { scan: useParam('scan') ?? only, kind: useParam('kind'), folder: useParam('folder') };
  const query = useShelf(chosen, useOffset());
  // A folder that holds nothing but one other folder is passed through.
  const { groups = [], total } = query.data?.browse ?? {};
  const onward = total === 0 && groups.length === 1 ? groups[0]!.folder : null;
  useEffect(() => {
    if (onward) change({ folder: onward }, { replace: true });
  }, [onward]);
  return (
    <Page
      title={chosen.kind ? kindsTitle(chosen.kind) : (chosen.scan ?? 'Browse')}
      about={
        chosen.kind ? [chosen.scan, chosen.folder].filter(Boolean).join('/') : 'Every object, by scan, kind and folder.'
      }
      side={
        <nav aria-label="Scans, kinds and folders">
          <h3>Scans</h3>
          <Branch shelf={{}} chosen={chosen} />
        </nav>
      }
    >
      <Loaded query={query}>{({ browse }) => <Contents {...browse} />}</Loaded>
    </Page>
  );
}
