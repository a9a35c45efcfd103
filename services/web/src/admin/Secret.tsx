import { copy } from '../ui/feedback';
import { Dialog } from '../ui/forms';

/** Shows a token or an invitation link the one time that it can be seen. */
export function Secret({ what, text, onClose }: { what: string; text: string; onClose: () => void }) {
  return (
    <Dialog label={what} onClose={onClose}>
      <div className="stack">
        <h2>{what}</h2>
        <p className="muted">Copy it now. lineal keeps only its hash, and cannot show it again.</p>
        <input className="mono" aria-label={what} readOnly value={text} onFocus={({ target }) => target.select()} />
        <footer>
          <button className="button" onClick={onClose}>
            Close
          </button>
          <button className="button primary" onClick={() => copy(text, what)}>
            Copy
          </button>
        </footer>
      </div>
    </Dialog>
  );
}
