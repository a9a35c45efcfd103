import { KeyRound, MailPlus, Pencil, UserRound } from 'lucide-react';
import { Accounts, DeleteGroup, DeleteUser, InviteUser, SaveGroup, SaveUser } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { href } from '../app/address';
import { Box, IconButton } from '../ui/controls';
import { attempt } from '../ui/feedback';
import { Checkbox, Checkboxes, FormButton, Input, RemoveButton, type Entered } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { Secret } from './Secret';

interface Account {
  name: string;
  administrator: boolean;
  cypher: boolean;
  values: boolean;
}

const EVERYONE = 'everyone';
const rightsText = ({ administrator, cypher, values }: Account) =>
  administrator
    ? 'Administers the server'
    : [cypher && 'May run Cypher', values && 'May see values'].filter(Boolean).join(', ');
const rightsOf = ({ has }: Entered) => ({
  administrator: has('administrator'),
  cypher: has('cypher'),
  values: has('values'),
});

const RightFields = ({ account }: { account?: Account }) => (
  <>
    <Checkbox label="Administers the whole server" name="administrator" defaultChecked={account?.administrator} />
    <Checkbox label="May run Cypher, which sees every project" name="cypher" defaultChecked={account?.cypher} />
    <Checkbox label="May see the values in profiles" name="values" defaultChecked={account?.values} />
  </>
);

function GroupForm({ group }: { group?: Account }) {
  const save = useAction(SaveGroup);
  return (
    <FormButton
      title={group ? `Edit ${group.name}` : 'New group'}
      icon={group && Pencil}
      submit="Save"
      onSubmit={(entered) => save.mutateAsync({ name: group?.name ?? entered.text('name'), ...rightsOf(entered) })}
    >
      {!group && <Input label="Name" name="name" required />}
      <RightFields account={group} />
    </FormButton>
  );
}

export function Users() {
  const [invite, save, removeUser, removeGroup] = [
    useAction(InviteUser),
    useAction(SaveUser),
    useAction(DeleteUser),
    useAction(DeleteGroup),
  ];
  const query = useData(Accounts, {});
  const joinable = query.data?.groups.map(({ name }) => name).filter((name) => name !== EVERYONE) ?? [];
  const memberships = (chosen?: string[]) =>
    joinable.length > 0 && <Checkboxes label="Groups" name="groups" options={joinable} chosen={chosen} />;
  const add = (
    <FormButton
      title="Invite a user"
      className="primary"
      submit="Invite"
      onSubmit={({ text, all, has }) =>
        invite.mutateAsync({ name: text('name'), groups: has('groups') ? all('groups') : null })
      }
    >
      <Input
        label="Name"
        name="name"
        hint="You get a link to pass on, which signs them in once. Give them a role under Access."
        required
      />
      {memberships()}
    </FormButton>
  );
  return (
    <Loaded query={query}>
      {({ users, groups }) => (
        <>
          {invite.data && (
            <Secret
              what="Invitation link"
              text={new URL(`./#invite=${invite.data.inviteUser.secret}`, location.href).href}
              onClose={invite.reset}
            />
          )}
          <Box title="Users" action={add}>
            {users.length === 0 ? (
              <Empty icon={UserRound} title="No users yet">
                Invite your colleagues, so that each has their own views and every edit has a name.
              </Empty>
            ) : (
              <Table
                label="Users"
                rows={users}
                columns={[
                  { title: 'Name', value: ({ name }) => name, className: 'strong' },
                  { title: 'Groups', value: ({ groups }) => groups.join(', '), className: 'muted' },
                  { title: 'Rights', value: rightsText, className: 'muted' },
                  {
                    title: 'Actions',
                    cell: (user) => (
                      <div className="row tight">
                        <IconButton
                          icon={MailPlus}
                          label={`Invite ${user.name} again`}
                          className="compact"
                          onClick={() => attempt(invite.mutateAsync({ name: user.name }))}
                        />
                        <a
                          className="button quiet icon compact"
                          href={href('/admin', { section: 'tokens', user: user.name })}
                          aria-label={`Tokens of ${user.name}`}
                          title="Tokens"
                        >
                          <KeyRound />
                        </a>
                        <FormButton
                          title={`Edit ${user.name}`}
                          icon={Pencil}
                          submit="Save"
                          onSubmit={(entered) =>
                            save.mutateAsync({ name: user.name, groups: entered.all('groups'), ...rightsOf(entered) })
                          }
                        >
                          {memberships(user.groups)}
                          <RightFields account={user} />
                        </FormButton>
                        <RemoveButton
                          what={`the user ${user.name}`}
                          onRemove={() => removeUser.mutateAsync({ name: user.name })}
                        >
                          Their roles and tokens end at once. What they wrote stays.
                        </RemoveButton>
                      </div>
                    ),
                  },
                ]}
              />
            )}
          </Box>
          <Box title="Groups" action={<GroupForm />}>
            <Table
              label="Groups"
              rows={groups}
              columns={[
                { title: 'Group', value: ({ name }) => name, className: 'strong' },
                { title: 'Users', value: ({ users }) => users.join(', '), className: 'muted' },
                { title: 'Rights', value: rightsText, className: 'muted' },
                {
                  title: 'Actions',
                  cell: (group) => (
                    <div className="row tight">
                      <GroupForm group={group} />
                      {group.name !== EVERYONE && (
                        <RemoveButton
                          what={`the group ${group.name}`}
                          onRemove={() => removeGroup.mutateAsync({ name: group.name })}
                        >
                          Its users stay, and lose the roles that it gave them.
                        </RemoveButton>
                      )}
                    </div>
                  ),
                },
              ]}
            />
          </Box>
        </>
      )}
    </Loaded>
  );
}
