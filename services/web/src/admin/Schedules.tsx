import { CalendarClock } from 'lucide-react';
import { useState } from 'react';
import { CreateSchedule, DeleteSchedule, Scans, Schedules as ScheduleList, type ScheduleTask } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { Box } from '../ui/controls';
import { FormButton, Input, RemoveButton, Select } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { label, when } from '../ui/words';

function Fields() {
  const [task, setTask] = useState('RUN');
  const scans = useData(Scans, {}).data?.project?.scans.map(({ name }) => name) ?? [];
  return (
    <>
      <Select
        label="Task"
        name="task"
        value={task}
        options={['RUN', 'EXPORT', 'DELETE'].map((task) => [task, label(task)] as const)}
        onChange={({ target }) => setTask(target.value)}
      />
      <Select label="Scan" name="scan" options={task === 'DELETE' ? scans : [['', 'The whole project'], ...scans]} />
      {task === 'EXPORT' && <Select label="Format" name="format" options={['xlsx', 'csv', 'json', 'graphml']} />}
      <Input
        label="When"
        name="cron"
        defaultValue="0 6 * * *"
        hint="As in cron: minute, hour, day of the month, month, day of the week."
        required
      />
      <Input
        label="Time zone"
        name="timeZone"
        defaultValue={Intl.DateTimeFormat().resolvedOptions().timeZone}
        required
      />
    </>
  );
}

export function Schedules() {
  const [create, remove] = [useAction(CreateSchedule), useAction(DeleteSchedule)];
  const add = (
    <FormButton
      title="New schedule"
      className="primary"
      submit="Save"
      onSubmit={({ text, optional }) =>
        create.mutateAsync({
          task: text('task') as ScheduleTask,
          scan: optional('scan'),
          cron: text('cron'),
          timeZone: text('timeZone'),
          format: optional('format'),
        })
      }
    >
      <Fields />
    </FormButton>
  );
  return (
    <Box title="Schedules" action={add}>
      <Loaded query={useData(ScheduleList, {})}>
        {({ schedules }) =>
          schedules.length === 0 ? (
            <Empty icon={CalendarClock} title="Nothing is scheduled">
              Add a schedule to keep this project up to date, or to export it regularly.
            </Empty>
          ) : (
            <Table
              label="Schedules"
              rows={schedules}
              columns={[
                { title: 'Task', value: ({ task, format }) => label(task) + (format ? ` as ${format}` : '') },
                { title: 'Scan', value: ({ scan }) => scan || 'The whole project' },
                { title: 'When', value: ({ cron, timeZone }) => `${cron} (${timeZone})`, className: 'mono' },
                { title: 'Next', value: ({ nextAt }) => nextAt, cell: ({ nextAt }) => when(nextAt) },
                {
                  title: 'Actions',
                  cell: ({ id }) => (
                    <RemoveButton what="this schedule" onRemove={() => remove.mutateAsync({ id })}>
                      Its scan and earlier runs are kept.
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
