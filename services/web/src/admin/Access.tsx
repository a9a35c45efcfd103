import { ShieldCheck } from 'lucide-react';
import { GrantRole, Grants, RevokeRole, type Role } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { Box } from '../ui/controls';
import { FormButton, Input, RemoveButton, Select } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { label, when } from '../ui/words';

const ROLES = [
  ['VIEWER', 'Viewer: reads, and keeps their own views'],
  ['STEWARD', 'Steward: also writes the dictionary'],
  ['ADMINISTRATOR', 'Administrator: also runs scans and grants roles'],
] as const;

export function Access() {
  const [grant, revoke] = [useAction(GrantRole), useAction(RevokeRole)];
  const add = (
    <FormButton
      title="Grant a role"
      className="primary"
      submit="Grant"
      onSubmit={({ text }) => grant.mutateAsync({ [text('holder')]: text('name'), role: text('role') as Role })}
    >
      <Select
        label="To"
        name="holder"
        options={[
          ['user', 'A user'],
          ['group', 'A group'],
        ]}
      />
      <Input label="Name" name="name" hint="Every user is in the group everyone." required />
      <Select label="Role" name="role" options={ROLES} />
    </FormButton>
  );
  return (
    <Box title="Roles in this project" action={add}>
      <Loaded query={useData(Grants, {})}>
        {({ grants }) =>
          grants.length === 0 ? (
            <Empty icon={ShieldCheck} title="Only the server’s administrators see this project">
              Grant a role to a user or a group to let them in.
            </Empty>
          ) : (
            <Table
              label="Roles"
              rows={grants}
              columns={[
                { title: 'Who', value: ({ user, group }) => user ?? `${group} (group)`, className: 'strong' },
                { title: 'Role', value: ({ role }) => label(role) },
                {
                  title: 'Given',
                  value: ({ updatedAt }) => updatedAt,
                  cell: ({ updatedBy, updatedAt }) => `${when(updatedAt)} by ${updatedBy}`,
                  className: 'muted',
                },
                {
                  title: 'Actions',
                  cell: ({ user, group }) => (
                    <RemoveButton
                      verb="Revoke"
                      what={`the role of ${user ?? group}`}
                      onRemove={() => revoke.mutateAsync({ user, group })}
                    >
                      Roles that come through another group stay.
                    </RemoveButton>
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
