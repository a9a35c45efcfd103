import { Play, SquareTerminal } from 'lucide-react';
import { useCallback, useRef, useState } from 'react';
import { Cookbook, RunCypher } from '../api/generated';
import { cache, useData } from '../api/hooks';
import { change, href, useParam, useParams } from '../app/address';
import { Page } from '../app/Page';
import { mountEditor } from '../ui/Code';
import { Box } from '../ui/controls';
import { Entered, Input } from '../ui/forms';
import { SideLink } from '../ui/SideLink';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { capital, count } from '../ui/words';

const FIRST_QUERY = 'MATCH (table:Table {project: $project})\nRETURN table.path AS table\nORDER BY table LIMIT 25';

/** Each parameter `$x` of the query is in the address as `$x=…`. */
const parametersOf = (query: string) => [...new Set(query.match(/\$\w+/g))].filter((name) => name !== '$project');

const shown = (value: unknown) =>
  value === null || typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value);

function Editor({ initial, params }: { initial: string; params: URLSearchParams }) {
  const [text, setText] = useState(initial);
  const form = useRef<HTMLFormElement>(null);
  const mount = useCallback(
    (parent: HTMLDivElement) => {
      const onRun = () => form.current?.requestSubmit();
      return mountEditor(({ edit }) =>
        edit(parent, { label: 'Cypher query', file: '.cypher', text: initial, onChange: setText, onRun }),
      )(parent);
    },
    [initial],
  );
  const names = parametersOf(text);
  return (
    <form
      ref={form}
      className="box padded stack console"
      onSubmit={(event) => {
        event.preventDefault();
        const entered = new Entered(new FormData(event.currentTarget));
        change({ q: text, ...Object.fromEntries(names.map((name) => [name, entered.text(name)])) });
        void cache.invalidateQueries({ queryKey: [RunCypher.name] });
      }}
    >
      <div className="code" ref={mount} />
      <div className="row wrap ends">
        {names.map((name) => (
          <Input key={name} label={name} name={name} defaultValue={params.get(name) ?? ''} required />
        ))}
        <button className="button primary" title="Ctrl-Enter">
          <Play />
          Run
        </button>
      </div>
    </form>
  );
}

export function Cypher() {
  const [params, asked, chosen] = [useParams(), useParam('q'), useParam('recipe')];
  const recipes = useData(Cookbook, {}).data?.cookbook ?? [];
  const recipe = recipes.find(({ name }) => name === chosen);
  const query = asked ?? (recipe?.parameters.length === 0 ? recipe.query : undefined);
  const parameters = Object.fromEntries(parametersOf(query ?? '').map((name) => [name.slice(1), params.get(name)]));
  const result = useData(RunCypher, query ? { query, parameters } : null);
  const initial = asked ?? recipe?.query ?? FIRST_QUERY;
  return (
    <Page
      title="Cypher"
      about={
        recipe?.description ?? (
          <>
            Read-only queries on the graph of every project. <code>$project</code> is this one.
          </>
        )
      }
      actions={
        <a className="button" href="graphiql" target="_blank">
          GraphiQL
        </a>
      }
      side={
        <nav aria-label="Cookbook">
          <h3>Cookbook</h3>
          {recipes.map(({ name }) => (
            <SideLink
              key={name}
              to={href('/cypher', { recipe: name })}
              text={capital(name.replaceAll('-', ' '))}
              current={name === chosen}
            />
          ))}
        </nav>
      }
    >
      <Editor key={initial} initial={initial} params={params} />
      {query ? (
        <Loaded query={result}>
          {({ cypher: { columns, rows, truncated } }) => (
            <Box
              title={count((rows as unknown[]).length, 'row')}
              action={
                truncated && <span className="badge warn">There are more: narrow the query, or use lineal cypher</span>
              }
            >
              <Table
                label="Rows"
                rows={rows as unknown[][]}
                columns={columns.map((title, index) => ({
                  title,
                  value: (row: unknown[]) => shown(row[index]),
                  className: 'value',
                }))}
              />
            </Box>
          )}
        </Loaded>
      ) : (
        <Empty icon={SquareTerminal} title="Run the query with Ctrl-Enter">
          Or start from one in the cookbook.
        </Empty>
      )}
    </Page>
  );
}
