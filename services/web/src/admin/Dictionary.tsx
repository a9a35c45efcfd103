import { Download, Pencil } from 'lucide-react';
import {
  DeleteField,
  DeleteLinkType,
  ImportSheet,
  Kinds,
  SaveField,
  SaveLinkType,
  Vocabulary,
  type VocabularyQuery,
} from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { href } from '../app/address';
import { Box } from '../ui/controls';
import { download } from '../ui/ExportMenu';
import { attempt, toast } from '../ui/feedback';
import { Checkbox, Checkboxes, FormButton, Input, RemoveButton, type Entered } from '../ui/forms';
import { Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { capital, count, label } from '../ui/words';

type Field = VocabularyQuery['dictionary']['fields'][number];
type LinkType = VocabularyQuery['dictionary']['linkTypes'][number];

function FieldForm({ field }: { field?: Field }) {
  const save = useAction(SaveField);
  const kinds = useData(Kinds, {}).data?.kinds.map(({ name }) => [name, label(name)] as const) ?? [];
  return (
    <FormButton
      title={field ? `Edit ${field.name}` : 'New field'}
      icon={field && Pencil}
      submit="Save"
      onSubmit={({ text, all }) => save.mutateAsync({ name: field?.name ?? text('name'), kinds: all('kinds') })}
    >
      {!field && <Input label="Name" name="name" placeholder="Owner" required />}
      <Checkboxes label="The kinds that have it; none means all" name="kinds" options={kinds} chosen={field?.kinds} />
    </FormButton>
  );
}

function LinkTypeForm({ type }: { type?: LinkType }) {
  const save = useAction(SaveLinkType);
  return (
    <FormButton
      title={type ? `Edit ${type.name}` : 'New link type'}
      icon={type && Pencil}
      submit="Save"
      onSubmit={({ text, optional }) =>
        save.mutateAsync({ name: type?.name ?? text('name'), inverse: optional('inverse') })
      }
    >
      {!type && <Input label="Name" name="name" placeholder="Replaces" required />}
      <Input label="Read backwards" name="inverse" placeholder="Is replaced by" defaultValue={type?.inverse ?? ''} />
    </FormButton>
  );
}

const MOST_PROBLEMS = 8;

function Sheets() {
  const importing = useAction(ImportSheet);
  async function submit({ file, has }: Entered) {
    const bytes = await file('sheet').arrayBuffer();
    let csv;
    try {
      csv = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
      throw new Error('The file is not in UTF-8. In Excel, save it as “CSV UTF-8”.');
    }
    const { rows, problems } = (await importing.mutateAsync({ csv, create: has('create') })).importDictionary;
    const lines = problems.slice(0, MOST_PROBLEMS).map(({ row, message }) => `Row ${row}: ${message}`);
    if (problems.length > 0)
      throw new Error([`Nothing was imported, because of ${count(problems.length, 'problem')}.`, ...lines].join('\n'));
    toast(`${count(rows, 'row')} imported`);
  }
  const action = (
    <FormButton title="Import a sheet" submit="Import" onSubmit={submit}>
      <Input
        label="CSV file"
        name="sheet"
        type="file"
        accept=".csv,text/csv"
        hint="In the form of one of the three exports. A blank cell changes nothing."
        required
      />
      <Checkbox label="Make the fields and link types that are missing" name="create" />
    </FormButton>
  );
  return (
    <Box title="Spreadsheets" action={action}>
      <div className="row wrap padded">
        {['annotations', 'terms', 'links'].map((sheet) => (
          <button
            key={sheet}
            className="button"
            onClick={() => attempt(download(`${sheet}.csv`, href(`/export/dictionary/${sheet}.csv`)))}
          >
            <Download />
            {capital(sheet)}
          </button>
        ))}
      </div>
    </Box>
  );
}

export function Dictionary() {
  const [removeField, removeType] = [useAction(DeleteField), useAction(DeleteLinkType)];
  return (
    <Loaded query={useData(Vocabulary, {})}>
      {({ dictionary: { fields, linkTypes } }) => (
        <>
          <Box title="Annotation fields" action={<FieldForm />}>
            <Table
              label="Annotation fields"
              rows={fields}
              columns={[
                { title: 'Field', value: ({ name }) => name, className: 'strong' },
                {
                  title: 'Shown for',
                  value: ({ kinds }) => kinds.map(label).join(', ') || 'Every kind',
                  className: 'muted prose',
                },
                {
                  title: 'Actions',
                  cell: (field) => (
                    <div className="row tight">
                      <FieldForm field={field} />
                      {!field.builtIn && (
                        <RemoveButton
                          what={`the field ${field.name}`}
                          onRemove={() => removeField.mutateAsync({ name: field.name })}
                        >
                          Every value that people wrote in it is deleted too.
                        </RemoveButton>
                      )}
                    </div>
                  ),
                },
              ]}
            />
          </Box>
          <Box title="Business link types" action={<LinkTypeForm />}>
            <Table
              label="Business link types"
              rows={linkTypes}
              columns={[
                { title: 'Type', value: ({ name }) => name, className: 'strong' },
                { title: 'Read backwards', value: ({ inverse }) => inverse, className: 'muted prose' },
                {
                  title: 'Actions',
                  cell: (type) => (
                    <div className="row tight">
                      <LinkTypeForm type={type} />
                      {!type.builtIn && (
                        <RemoveButton
                          what={`the link type ${type.name}`}
                          onRemove={() => removeType.mutateAsync({ name: type.name })}
                        >
                          Every link of this type is deleted too.
                        </RemoveButton>
                      )}
                    </div>
                  ),
                },
              ]}
            />
          </Box>
          <Sheets />
        </>
      )}
    </Loaded>
  );
}
