//! Jumps: `RETURN`, errors that are raised, ways out of a loop, and `GOTO`.
//!
//! A jump leaves what the variables hold at its landing, and the code that follows it does not get those values.

use lineal_model::{Str, fold};

use super::Binder;
use super::state::Changes;
use crate::syntax::{Jump, Statement, StatementKind};

/// A label, or with no name the end of a loop's body.
pub struct Landing {
    label: Option<Str>,
    /// Where the trail of the state was at the start of the statements that it is among.
    mark: usize,
    /// What had changed since then at each jump to it.
    arrivals: Vec<Changes>,
}

fn label_of(statement: &Statement) -> Option<Str> {
    if let StatementKind::Label(name) = &statement.kind { Some(fold(&name.text)) } else { None }
}

impl Binder<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        let (outer, mark) = (self.frame.landings.len(), self.state.mark());
        let landing = |label| Landing { label: Some(label), mark, arrivals: Vec::new() };
        self.frame.landings.extend(statements.iter().filter_map(label_of).map(landing));
        self.in_turn(statements, outer);
        // Whatever still waits has jumped backwards, so the code from its label on is run once more.
        let waiting = self.frame.landings[outer..].iter().find(|landing| !landing.arrivals.is_empty());
        let start = waiting.and_then(|landing| statements.iter().position(|one| label_of(one) == landing.label));
        if let Some(start) = start.filter(|_| !self.repeating) {
            let end = (!self.frame.stopped).then(|| self.state.changes(mark));
            (self.repeating, self.frame.stopped) = (true, true);
            self.frame.branches += 1;
            self.in_turn(&statements[start..], outer);
            self.frame.branches -= 1;
            self.repeating = false;
            self.land(mark, end.into_iter().collect());
        }
        self.frame.landings.truncate(outer);
    }

    /// Runs statements whose labels are the landings from `first` on.
    fn in_turn(&mut self, statements: &[Statement], first: usize) {
        for statement in statements {
            let Some(label) = label_of(statement).map(Some) else {
                // Code that nothing reaches is bound like any other. It may start the script's next batch.
                self.frame.stopped = false;
                self.guarded(statement.span, |binder| binder.run(statement));
                continue;
            };
            if let Some(landing) = self.frame.landings[first..].iter_mut().rfind(|landing| landing.label == label) {
                let (mark, arrivals) = (landing.mark, std::mem::take(&mut landing.arrivals));
                self.land(mark, arrivals);
            }
        }
    }

    /// Runs a loop's body once. A jump out of it, or to its next pass, lands at its end.
    pub(super) fn loop_pass(&mut self, body: impl FnOnce(&mut Self)) {
        let (outer, mark) = (self.frame.landings.len(), self.state.mark());
        self.frame.landings.push(Landing { label: None, mark, arrivals: Vec::new() });
        body(self);
        let arrivals = self.frame.landings.swap_remove(outer).arrivals;
        self.frame.landings.truncate(outer);
        self.land(mark, arrivals);
    }

    /// Goes on from any of these changes since the mark, or from the present state if the code has got here.
    pub(super) fn land(&mut self, mark: usize, mut arrivals: Vec<Changes>) {
        if !arrivals.is_empty() {
            let present = self.state.rewind(mark);
            arrivals.extend((!std::mem::take(&mut self.frame.stopped)).then_some(present));
            self.state.join(arrivals);
        }
    }

    pub(super) fn jump(&mut self, jump: &Jump) {
        let (label, is_certain) = match jump {
            // A handler may see any value that its block has held, so there the code is taken to go on.
            Jump::Raise if self.frame.tries > 0 => return,
            Jump::Raise => return self.leave_routine(),
            Jump::Loop { is_certain } => (None, *is_certain),
            Jump::To(label) => (Some(fold(&label.text)), true),
        };
        if let Some(landing) = self.frame.landings.iter_mut().rfind(|landing| landing.label == label) {
            landing.arrivals.push(self.state.changes(landing.mark));
            self.frame.stopped = is_certain;
        }
    }

    pub(super) fn leave_routine(&mut self) {
        if self.frame.site.is_some() {
            self.frame.exits.push(self.state.changes(self.frame.mark));
        }
        self.frame.stopped = true;
    }
}
