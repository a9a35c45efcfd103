import { Bookmark, Pencil, Save, Trash2, Users, Waypoints } from 'lucide-react';
import { useState } from 'react';
import { DeleteView, SaveView, type ViewFragment } from '../api/generated';
import { useAction } from '../api/hooks';
import { change } from '../app/address';
import { FRESH_PICTURE } from '../diagram/useScene';
import { Menu, MenuItem } from '../ui/controls';
import { Checkbox, FormDialog, Input } from '../ui/forms';
import { NO_OVERRIDES, writeFilter, type Filter } from './filter';

interface ViewMenuProps {
  views: ViewFragment[];
  view: ViewFragment | undefined;
  filter: Filter;
}

const choose = (view: string | null) => change({ ...NO_OVERRIDES, ...FRESH_PICTURE, view });

export function ViewMenu({ views, view, filter }: ViewMenuProps) {
  const [asking, setAsking] = useState<'new' | 'update' | 'delete'>();
  const [saving, deleting] = [useAction(SaveView), useAction(DeleteView)];
  const changed = view && Object.values(writeFilter(filter, view.filter)).some((value) => value !== null);
  const name = (view?.name ?? 'Standard') + (changed ? ' (changed)' : '');
  const old = asking === 'update' ? view : undefined;
  const close = () => setAsking(undefined);

  return (
    <>
      <Menu label={`View: ${name}`} face={<span className="clip">{name}</span>} className="view">
        <h3>Views</h3>
        <MenuItem icon={Waypoints} chosen={!view} onClick={() => choose(null)}>
          Standard
        </MenuItem>
        {views.map(({ id, name, description, builtIn, shared, owner }) => (
          <MenuItem
            key={id}
            icon={builtIn ? Waypoints : shared ? Users : Bookmark}
            title={description}
            chosen={id === view?.id}
            onClick={() => choose(id)}
          >
            {name} {shared && owner && <span className="muted small">shared by {owner}</span>}
          </MenuItem>
        ))}
        <hr />
        <MenuItem icon={Save} onClick={() => setAsking('new')}>
          Save as a new view…
        </MenuItem>
        {view?.editable && (
          <>
            <MenuItem icon={Pencil} onClick={() => setAsking('update')}>
              Update or share this view…
            </MenuItem>
            <MenuItem icon={Trash2} onClick={() => setAsking('delete')}>
              Delete this view…
            </MenuItem>
          </>
        )}
      </Menu>
      {(asking === 'new' || old) && (
        <FormDialog
          title={old ? 'Update the view' : 'Save as a new view'}
          submit="Save"
          onClose={close}
          onSubmit={async (entered) => {
            const fields = {
              name: entered.text('name'),
              description: entered.text('description'),
              shared: entered.has('shared'),
            };
            const { saveView } = await saving.mutateAsync({ id: old?.id, filter, ...fields });
            change({ ...NO_OVERRIDES, view: saveView.id });
          }}
        >
          <p className="muted">
            A view keeps the switches and filters as they are now, and can be used on any element.
          </p>
          <Input label="Name" name="name" defaultValue={old?.name} required />
          <Input label="Description" name="description" defaultValue={old?.description} />
          <Checkbox label="Share with everyone in this project" name="shared" defaultChecked={old?.shared} />
        </FormDialog>
      )}
      {asking === 'delete' && view && (
        <FormDialog
          title={`Delete ${view.name}`}
          submit="Delete"
          danger
          onClose={close}
          onSubmit={() => deleting.mutateAsync({ id: view.id }).then(() => choose(null))}
        >
          <p className="muted">Links that use this view will open the standard one.</p>
        </FormDialog>
      )}
    </>
  );
}
