import { DatabaseZap } from 'lucide-react';
import { request } from '../api/client';
import { CreateProject, DeleteProject, ProjectList, RebuildSearch } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { change, href, navigate, useProject } from '../app/address';
import { Box, IconButton } from '../ui/controls';
import { attempt } from '../ui/feedback';
import { FormButton, Input, RemoveButton } from '../ui/forms';
import { Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { number, when } from '../ui/words';

export function Projects() {
  const [create, remove, current] = [useAction(CreateProject), useAction(DeleteProject), useProject()];
  const add = (
    <FormButton
      title="New project"
      className="primary"
      submit="Create"
      onSubmit={async ({ text }) => {
        const { createProject } = await create.mutateAsync({ name: text('name') });
        navigate(href('/admin', { project: createProject.name }));
      }}
    >
      <Input label="Name" name="name" hint="A project is one estate. No edge joins two projects." required />
    </FormButton>
  );
  return (
    <Box title="Projects" action={add}>
      <Loaded query={useData(ProjectList, {})}>
        {({ projects }) => (
          <Table
            label="Projects"
            rows={projects}
            columns={[
              {
                title: 'Name',
                value: ({ name }) => name,
                cell: ({ name }) => (
                  <a className="element-link" href={href('/', { project: name })}>
                    {name}
                  </a>
                ),
              },
              {
                title: 'Elements',
                value: (row) => row.elementCount,
                cell: (row) => number(row.elementCount),
                className: 'figure',
              },
              {
                title: 'Edges',
                value: (row) => row.edgeCount,
                cell: (row) => number(row.edgeCount),
                className: 'figure',
              },
              {
                title: 'Updated',
                value: (row) => row.updatedAt,
                cell: (row) => when(row.updatedAt),
                className: 'muted',
              },
              {
                title: 'Actions',
                cell: ({ name }) => (
                  <div className="row tight">
                    <IconButton
                      icon={DatabaseZap}
                      label={`Rebuild the search index of ${name}`}
                      className="compact"
                      onClick={() => attempt(request(RebuildSearch, { project: name }), 'The search index was rebuilt')}
                    />
                    <RemoveButton
                      what={`the project ${name}`}
                      onRemove={() =>
                        remove.mutateAsync({ name }).then(() => name === current && change({ project: null }))
                      }
                    >
                      Its scans, its graph and all that people wrote in it are deleted. This cannot be undone.
                    </RemoveButton>
                  </div>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Box>
  );
}
