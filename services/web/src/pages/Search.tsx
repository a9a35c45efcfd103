import { ChartColumn, Search as SearchIcon, SearchX, X } from 'lucide-react';
import {
  Collections,
  DeleteCollection,
  SaveCollection,
  Search as SearchQuery,
  Systems,
  type CollectionsQuery,
} from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { change, href, useList, useParam } from '../app/address';
import { Page } from '../app/Page';
import { Panel } from '../panel/Panel';
import { UsedBy } from '../panel/UsageTab';
import { IconButton } from '../ui/controls';
import { ElementTable, selecting } from '../ui/elements';
import { attempt } from '../ui/feedback';
import { Picker, useNamed, useSettled } from '../ui/Finder';
import { Checkbox, FormButton, Input } from '../ui/forms';
import { KindMenu } from '../ui/KindMenu';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded } from '../ui/states';
import { count } from '../ui/words';

type Collection = CollectionsQuery['collections'][number];
type Saved = Collection['searches'][number];

const MOST = 200;

function CollectionList({ collections }: { collections: Collection[] }) {
  const [save, remove, me] = [useAction(SaveCollection), useAction(DeleteCollection), useRights().name];
  function forget({ name, shared, searches }: Collection, search: Saved) {
    const left = searches.filter((other) => other !== search);
    attempt(left.length > 0 ? save.mutateAsync({ name, shared, searches: left }) : remove.mutateAsync({ name }));
  }
  return (
    <nav aria-label="Collections">
      {collections.length === 0 && (
        <>
          <h3>Collections</h3>
          <p className="muted small side-note">Save a search to keep it here, for yourself or for everyone.</p>
        </>
      )}
      {collections.map((collection) => (
        <div key={`${collection.owner} ${collection.name}`} className="collection">
          <h3 className="break">
            {collection.name}
            {collection.owner !== me ? `, by ${collection.owner}` : collection.shared && ', shared'}
          </h3>
          {collection.searches.map((search, index) => (
            <div key={index} className="row tight">
              <SideLink
                to={href('/search', { q: search.text, kind: search.kinds, root: search.root })}
                icon={<SearchIcon />}
                text={search.name ?? search.text}
              />
              {collection.owner === me && (
                <IconButton
                  icon={X}
                  label={`Remove ${search.name ?? search.text}`}
                  className="compact"
                  onClick={() => forget(collection, search)}
                />
              )}
            </div>
          ))}
        </div>
      ))}
    </nav>
  );
}

function SaveSearch({ search, collections }: { search: Omit<Saved, 'name'>; collections: Collection[] }) {
  const [save, me] = [useAction(SaveCollection), useRights().name];
  const own = collections.filter(({ owner }) => owner === me);
  return (
    <FormButton
      title="Save this search"
      submit="Save"
      onSubmit={({ text, optional, has }) => {
        const old = own.find(({ name }) => name.toLowerCase() === text('collection').toLowerCase());
        const searches = [...(old?.searches ?? []), { ...search, name: optional('name') }];
        return save.mutateAsync({
          name: text('collection'),
          searches,
          shared: has('shared') || (old?.shared ?? false),
        });
      }}
    >
      <Input
        label="Collection"
        name="collection"
        list="collections"
        defaultValue={own[0]?.name}
        hint="One of yours, or a new one."
        required
      />
      <datalist id="collections">
        {own.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Input label="Label" name="name" placeholder={search.text} />
      <Checkbox label="Share the collection with everyone in this project" name="shared" />
    </FormButton>
  );
}

export function Search() {
  const [typed = '', kinds, root, usage] = [useParam('q'), useList('kind'), useParam('root'), useParam('usage')];
  const text = useSettled(typed.trim());
  const query = useData(
    SearchQuery,
    text ? { text, kinds: kinds.length > 0 ? kinds : null, root, first: MOST } : null,
    { keep: true },
  );
  const [loaded, systems, inside] = [useData(Collections, {}).data, useData(Systems, {}).data?.systems, useNamed(root)];
  const ids = query.data?.search.elements.map(({ id }) => id) ?? [];
  return (
    <Page
      title="Search"
      about="By the starts of words in names and annotations, best first."
      side={<CollectionList collections={loaded?.collections ?? []} />}
      actions={
        ids.length > 0 && (
          <>
            <button className="button" onClick={() => change({ ...selecting(null), usage: 'yes' })}>
              <ChartColumn />
              Usage of these
            </button>
            {loaded && <SaveSearch search={{ text, kinds, root: root ?? null }} collections={loaded.collections} />}
          </>
        )
      }
      panel={
        usage &&
        ids.length > 0 && (
          <Panel title={`Usage of ${count(ids.length, 'result')}`} onClose={() => change({ usage: null })}>
            <UsedBy ids={ids} name={text} />
          </Panel>
        )
      }
    >
      <div className="row wrap">
        <input
          type="search"
          className="search-box"
          aria-label="Search for"
          placeholder="order total"
          value={typed}
          autoFocus
          onChange={({ target }) => change({ q: target.value }, { replace: true })}
        />
        <KindMenu name="Kinds" none="Any kind" chosen={kinds} onChange={(kind) => change({ kind })} />
        <Picker
          label="Inside"
          value={inside}
          placeholder="Anywhere"
          suggestions={systems}
          onPick={({ id }) => change({ root: id })}
        />
        {root && <IconButton icon={X} label="Search anywhere" onClick={() => change({ root: null })} />}
      </div>
      <div className="box">
        {text ? (
          <Loaded query={query}>
            {({ search: { elements, truncated } }) =>
              elements.length === 0 ? (
                <Empty icon={SearchX} title="Nothing found">
                  Try fewer or shorter words, or clear the filters.
                </Empty>
              ) : (
                <>
                  <ElementTable label="Results" rows={elements} />
                  {truncated && (
                    <p className="table-foot">These are the best {MOST}. Add a word or a filter to find others.</p>
                  )}
                </>
              )
            }
          </Loaded>
        ) : (
          <Empty icon={SearchIcon} title="Type to search">
            <code>ordtot</code>, <code>order total</code> and <code>dbo.Orders.Total</code> all work.
          </Empty>
        )}
      </div>
    </Page>
  );
}
