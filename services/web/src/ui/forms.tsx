import { Trash2 } from 'lucide-react';
import { useEffect, useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { IconButton } from './controls';
import { messageOf } from './feedback';
import { Notice } from './states';

interface DialogProps {
  label: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. The browser holds the focus inside it. */
export function Dialog({ label, className, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={label}
      className={className}
      closedby="any"
      onClose={(event) => event.target === event.currentTarget && onClose()}
    >
      {children}
    </dialog>
  );
}

/** What was entered in a form, by the names of its fields. */
export class Entered {
  constructor(private readonly data: FormData) {}
  all = (name: string) => this.data.getAll(name).filter((value) => typeof value === 'string');
  text = (name: string) => this.all(name)[0]?.trim() ?? '';
  optional = (name: string) => this.text(name) || null;
  has = (name: string) => this.data.has(name);
  file = (name: string) => this.data.get(name) as File;
  lines = (name: string) =>
    this.text(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
}

interface FormProps {
  submit: string;
  danger?: boolean;
  /** A failure is shown in the form, which keeps what was entered. */
  onSubmit: (entered: Entered) => Promise<unknown>;
  onClose?: () => void;
  children?: ReactNode;
}

export function Form({ submit, danger, onSubmit, onClose, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  async function send(form: HTMLFormElement) {
    setBusy(true);
    setProblem(undefined);
    try {
      await onSubmit(new Entered(new FormData(form)));
      onClose?.();
    } catch (error) {
      setProblem(messageOf(error));
    }
    setBusy(false);
  }

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void send(event.currentTarget);
      }}
    >
      {children}
      {problem && <Notice tone="bad">{problem}</Notice>}
      <footer>
        {onClose && (
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
        )}
        <button className={danger ? 'button danger' : 'button primary'} disabled={busy}>
          {submit}
        </button>
      </footer>
    </form>
  );
}

type FormDialogProps = FormProps & { title: string; onClose: () => void };

export function FormDialog({ title, children, ...form }: FormDialogProps) {
  return (
    <Dialog label={title} onClose={form.onClose}>
      <Form {...form}>
        <h2 className="break">{title}</h2>
        {children}
      </Form>
    </Dialog>
  );
}

type FormButtonProps = Omit<FormDialogProps, 'onClose'> & {
  /** The text of the button, or with an icon its name for screen readers. Defaults to the title. */
  text?: string;
  icon?: ComponentProps<typeof IconButton>['icon'];
  className?: string;
};

/** A button that opens a form in a dialog. */
export function FormButton({ text, icon, className = '', ...form }: FormButtonProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {icon ? (
        <IconButton icon={icon} label={text ?? form.title} className="compact" onClick={() => setOpen(true)} />
      ) : (
        <button type="button" className={`button ${className}`} onClick={() => setOpen(true)}>
          {text ?? form.title}
        </button>
      )}
      {open && <FormDialog {...form} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Asks before removing something. `children` says what is lost. */
export function RemoveButton(props: {
  what: string;
  verb?: string;
  onRemove: () => Promise<unknown>;
  children: ReactNode;
}) {
  const { what, verb = 'Delete', onRemove, children } = props;
  return (
    <FormButton icon={Trash2} title={`${verb} ${what}`} submit={verb} danger onSubmit={onRemove}>
      <p className="muted">{children}</p>
    </FormButton>
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
}

function Field({ label, hint, children }: FieldProps & { children: ReactNode }) {
  return (
    <div className="field">
      <label className="field">
        <span>{label}</span>
        {children}
      </label>
      {hint && <p className="muted small">{hint}</p>}
    </div>
  );
}

export const Input = ({ label, hint, ...rest }: FieldProps & ComponentProps<'input'>) => (
  <Field label={label} hint={hint}>
    <input autoComplete="off" {...rest} />
  </Field>
);

export const TextArea = ({ label, hint, ...rest }: FieldProps & ComponentProps<'textarea'>) => (
  <Field label={label} hint={hint}>
    <textarea rows={3} {...rest} />
  </Field>
);

/** A value, or a value and the text that stands for it. */
export type Option = string | readonly [value: string, text: string];
const pair = (option: Option) => (typeof option === 'string' ? ([option, option] as const) : option);

export function Options({ options }: { options: readonly Option[] }) {
  return options.map(pair).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

export function Select({
  label,
  hint,
  options,
  ...rest
}: FieldProps & ComponentProps<'select'> & { options: readonly Option[] }) {
  return (
    <Field label={label} hint={hint}>
      <select {...rest}>
        <Options options={options} />
      </select>
    </Field>
  );
}

export const Checkbox = ({ label, ...rest }: FieldProps & ComponentProps<'input'>) => (
  <label className="row">
    <input type="checkbox" {...rest} />
    {label}
  </label>
);

export function Checkboxes(props: {
  label: string;
  name: string;
  options: readonly Option[];
  chosen?: readonly string[];
}) {
  return (
    <fieldset>
      <legend>{props.label}</legend>
      <div className="checks">
        {props.options.map(pair).map(([value, text]) => (
          <Checkbox
            key={value}
            name={props.name}
            value={value}
            label={text}
            defaultChecked={props.chosen?.includes(value)}
          />
        ))}
      </div>
    </fieldset>
  );
}
