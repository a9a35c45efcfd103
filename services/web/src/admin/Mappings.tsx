import { Shuffle } from 'lucide-react';
import { useState } from 'react';
import { Mappings as MappingsQuery, SetMappings } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { Box } from '../ui/controls';
import { FormButton, Input, RemoveButton, Select, type Entered } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { label } from '../ui/words';

type Target = string | Record<string, string | null>;
type Tables = Record<string, Record<string, Target> | string[] | undefined>;

/** What the key and the value of each table are. Without a value, it is a server, a database and a dialect. */
const TABLES: Record<string, [key: string, value?: string]> = {
  servers: ['Another spelling of a server', 'The server'],
  databases: ['Another name of a database', 'The database'],
  connections: ['A DSN, connection or data source'],
  folders: ['A folder of a scan, or .'],
  shares: ['The start of a file’s path', 'What it stands for'],
  models: ['The name that a model is deployed under', 'Its name in the files'],
  values: ['An SSIS or SQLCMD parameter or variable', 'Its value'],
  keep_apart: ['A database that is a different one on each server'],
};
const LIST = 'keep_apart';
const CONNECTION = ['server', 'database', 'dialect'];

const describe = (target: Target) =>
  typeof target === 'string'
    ? target
    : Object.entries(target)
        .flatMap(([name, value]) => (value ? `${name} ${value}` : []))
        .join(', ');

function rowsOf(mappings: Tables, editable: boolean) {
  return Object.entries(mappings).flatMap(([table, entries]) => {
    const pairs = Array.isArray(entries) ? entries.map((key) => [key, ''] as const) : Object.entries(entries ?? {});
    return pairs.map(([key, target]) => ({ table, key, target: describe(target), editable }));
  });
}

/** The mappings with one entry set, or without `target` removed. */
function changed(mappings: Tables, table: string, key: string, target?: Target): Tables {
  const entries = mappings[table];
  if (table === LIST)
    return {
      ...mappings,
      [table]: [...((entries ?? []) as string[]).filter((name) => name !== key), ...(target ? [key] : [])],
    };
  const others = Object.entries(entries ?? {}).filter(([name]) => name !== key);
  return { ...mappings, [table]: Object.fromEntries(target === undefined ? others : [...others, [key, target]]) };
}

const targetOf = (entered: Entered): Target =>
  entered.has('value')
    ? entered.text('value')
    : Object.fromEntries(CONNECTION.filter(entered.text).map((name) => [name, entered.text(name)]));

function Fields() {
  const [table, setTable] = useState('servers');
  const [key, value] = TABLES[table]!;
  return (
    <>
      <Select
        label="Of"
        name="table"
        value={table}
        options={Object.keys(TABLES).map((name) => [name, label(name)] as const)}
        onChange={({ target }) => setTable(target.value)}
      />
      <Input label={key} name="key" required />
      {value ? (
        <Input label={value} name="value" required />
      ) : (
        table !== LIST && CONNECTION.map((name) => <Input key={name} label={label(name)} name={name} />)
      )}
    </>
  );
}

export function Mappings() {
  const query = useData(MappingsQuery, {});
  const save = useAction(SetMappings);
  const own = (query.data?.project?.mappings ?? {}) as Tables;
  const rows = [...rowsOf(own, true), ...rowsOf((query.data?.project?.configuredMappings ?? {}) as Tables, false)];
  const add = query.isSuccess && (
    <FormButton
      title="New mapping"
      className="primary"
      submit="Save"
      onSubmit={(entered) =>
        save.mutateAsync({ mappings: changed(own, entered.text('table'), entered.text('key'), targetOf(entered)) })
      }
    >
      <Fields />
    </FormButton>
  );
  return (
    <Box title="Mappings" action={add}>
      <Loaded query={query}>
        {() =>
          rows.length === 0 ? (
            <Empty icon={Shuffle} title="No mappings">
              A mapping settles a name that the files leave open, such as a DSN or a second spelling of a server.
              Problems says where one would help.
            </Empty>
          ) : (
            <Table
              label="Mappings"
              rows={rows}
              columns={[
                { title: 'Of', value: (row) => label(row.table), className: 'muted' },
                { title: 'Name', value: (row) => row.key, className: 'break' },
                { title: 'Means', value: (row) => row.target, className: 'break' },
                {
                  title: 'Actions',
                  cell: ({ table, key, editable }) =>
                    editable ? (
                      <RemoveButton
                        what={`the mapping of ${key}`}
                        onRemove={() => save.mutateAsync({ mappings: changed(own, table, key) })}
                      >
                        The project is computed again without it.
                      </RemoveButton>
                    ) : (
                      <span className="badge">From the settings file</span>
                    ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Box>
  );
}
