//! What stewards rule about edges and warnings.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};
use lineal_model::{Anchor, Severity};
use lineal_readers::corrections::{self as rules, Ends, Ruling, Warning};
use lineal_store::StoredCorrection;
use lineal_store::dictionary::WHOLE;
use lineal_store::read::{DiagnosticFilter, Node};

use super::answer::EdgeType;
use super::elements::Element;
use super::scans::timestamp;
use super::session::{Access, Scope};
use crate::Gateway;
use crate::access::Role;
use crate::error::{ApiError, Code, Result};

/// What a correction does.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    /// The edge is wrong, and is left out.
    Reject,
    /// The edge is right. It is marked as manual, and is no longer a guess.
    Confirm,
    /// The edge is missing, and is put in.
    Add,
    /// The warning does not matter, and is left out.
    Dismiss,
}

/// A steward's ruling on an edge or a warning. It outlives rescans, and follows elements whose ids change.
#[derive(SimpleObject)]
#[graphql(complex)]
struct Correction {
    /// For `undoCorrection`.
    id: ID,
    /// What it does.
    verdict: Verdict,
    /// Its edge or its warning, in words.
    subject: String,
    /// Of its edge.
    r#type: Option<EdgeType>,
    /// The id of the element that its edge starts at.
    from: Option<ID>,
    /// The id of the element that its edge ends at.
    to: Option<ID>,
    /// Why it was made.
    reason: String,
    /// Who made it.
    updated_by: String,
    /// When.
    updated_at: Option<String>,
    /// Why it has no effect. Null while it has one.
    problem: Option<String>,
    #[graphql(skip)]
    project: Arc<str>,
}

#[ComplexObject]
impl Correction {
    /// Null while it is not in the graph.
    #[allow(clippy::wrong_self_convention, reason = "it is named after the field `from`")]
    async fn from_element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, self.from.as_ref()).await
    }

    /// Null while it is not in the graph.
    async fn to_element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, self.to.as_ref()).await
    }
}

/// A stored correction, and what it states.
struct Held {
    stored: StoredCorrection,
    stated: rules::Correction,
}

impl Held {
    /// The ids of its edge's ends in the stored graph, or else as they were stated.
    fn ends(&self) -> Option<[&str; 2]> {
        let Ends { from, to } = self.stated.ends()?;
        Some([self.stored.from.as_ref().unwrap_or(&from.id), self.stored.to.as_ref().unwrap_or(&to.id)])
    }

    fn shown(self, project: &Arc<str>) -> Correction {
        let [from, to] = self.ends().map_or([None, None], |ends| ends.map(|id| Some(ID::from(id))));
        let Held { stored, stated } = self;
        Correction {
            id: ID(stored.id),
            verdict: match stated.ruling {
                Ruling::Reject(_) => Verdict::Reject,
                Ruling::Confirm(_) => Verdict::Confirm,
                Ruling::Add(_) => Verdict::Add,
                Ruling::Dismiss(_) => Verdict::Dismiss,
            },
            subject: stated.subject(),
            r#type: stated.ends().and_then(|ends| rules::edge_type(ends.from.kind, ends.to.kind)).map(Into::into),
            from,
            to,
            reason: stated.reason,
            updated_by: stated.by,
            updated_at: timestamp(stated.at.as_millisecond()),
            problem: stored.problem,
            project: project.clone(),
        }
    }
}

fn anchor(node: Node) -> Anchor {
    Anchor { path: node.path, kind: node.kind, id: node.id }
}

/// A project's corrections, opened by a caller who has the role for it.
pub(super) struct Desk<'a> {
    gateway: &'a Gateway,
    scope: Arc<Scope>,
    by: &'a str,
}

impl<'a> Desk<'a> {
    pub fn open(ctx: &'a Context<'_>, project: Option<&str>, role: Role) -> Result<Self> {
        let session = ctx.session();
        Ok(Self { gateway: &session.gateway, scope: ctx.project(project, role)?, by: &session.principal.name })
    }

    /// The latest first.
    async fn all(&self) -> Result<Vec<Held>> {
        let read = |stored: StoredCorrection| Ok(Held { stated: serde_json::from_str(&stored.stated)?, stored });
        let stored = self.gateway.store.corrections(&self.scope.name).await?;
        let mut all = stored.into_iter().map(read).collect::<lineal_ingest::Result<Vec<_>>>()?;
        all.sort_by_key(|one| std::cmp::Reverse(one.stated.at));
        Ok(all)
    }

    async fn elements(&self, ids: &[&str]) -> Result<HashMap<String, Anchor>> {
        let reader = self.scope.reader();
        let (_, found) = self.gateway.store.consistent(&self.scope.name, |_| reader.elements(ids)).await?;
        Ok(found.into_iter().map(|node| (node.id.clone(), anchor(node))).collect())
    }

    fn state(&self, ruling: Ruling, reason: &str) -> Result<rules::Correction> {
        let (reason, by) = (reason.trim().into(), self.by.into());
        let stated = rules::Correction { ruling, reason, by, at: jiff::Timestamp::now() };
        stated.check().map_err(ApiError::bad_request)?;
        Ok(stated)
    }

    async fn change(&self, undone: Vec<String>, made: &[rules::Correction]) -> Result<()> {
        Ok(self.gateway.worker.correct(&self.scope.name, undone, made, self.by).await?)
    }

    /// As [`Desk::change`], and gives what was made as it now stands.
    async fn make(&self, undone: Vec<String>, made: &[rules::Correction]) -> Result<Vec<Correction>> {
        self.change(undone, made).await?;
        let ids: HashSet<String> = made.iter().map(rules::Correction::id).collect();
        let own = self.all().await?.into_iter().filter(|one| ids.contains(&one.stored.id));
        Ok(own.map(|one| one.shown(&self.scope.name)).collect())
    }

    /// Moves the ends that were `old` or lay in it, and are gone, to `new` and what that holds under the same names.
    /// Gives the number of corrections that moved.
    pub async fn reattach(&self, old: &str, new: &str) -> Result<u64> {
        let renamed = |end: &Anchor, present: &Option<String>| {
            let rest = end.id.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            present.is_none().then(|| format!("{new}{rest}"))
        };
        let wanted = |one: &Held| {
            one.stated
                .ends()
                .map_or([None, None], |ends| [renamed(&ends.from, &one.stored.from), renamed(&ends.to, &one.stored.to)])
        };
        let all: Vec<_> = self.all().await?.into_iter().map(|one| (wanted(&one), one)).collect();
        let ids: Vec<&str> = all.iter().flat_map(|(ids, _)| ids).flatten().map(String::as_str).collect();
        let found = self.elements(&ids).await?;
        let (mut undone, mut made) = (Vec::new(), Vec::new());
        for (ids, Held { stored, mut stated }) in all {
            let [from, to] = ids.map(|id| found.get(&id?).cloned());
            if let Ruling::Reject(ends) | Ruling::Confirm(ends) | Ruling::Add(ends) = &mut stated.ruling
                && (from.is_some() || to.is_some())
            {
                *ends = Ends { from: from.unwrap_or(ends.from.clone()), to: to.unwrap_or(ends.to.clone()) };
                undone.push(stored.id);
                made.push(stated);
            }
        }
        if !made.is_empty() {
            self.change(undone, &made).await?;
        }
        Ok(made.len() as u64)
    }
}

#[derive(Default)]
pub struct CorrectionQuery;

#[Object]
impl CorrectionQuery {
    /// What stewards have ruled, the latest first. Those in a scanned file of corrections are not listed.
    async fn corrections(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        #[graphql(desc = "Only those whose edge starts or ends at this element or inside it.")] element: Option<ID>,
        #[graphql(desc = "Only those that have no effect, or only those that have one.")] unmatched: Option<bool>,
    ) -> Result<Vec<Correction>> {
        let desk = Desk::open(ctx, project.as_deref(), Role::Viewer)?;
        // How each stands is written with the graph.
        desk.scope.graph().await?;
        let within = |end: &str, holder: &str| end == holder || Node::ancestor_ids(end).any(|above| above == holder);
        let wanted = |one: &Held| {
            unmatched.is_none_or(|unmatched| unmatched == one.stored.problem.is_some())
                && element.as_ref().is_none_or(|id| one.ends().into_iter().flatten().any(|end| within(end, id)))
        };
        Ok(desk.all().await?.into_iter().filter(wanted).map(|one| one.shown(&desk.scope.name)).collect())
    }

    /// The corrections as the text of a file. Under a name that ends in `.corrections.json`, scans, `lineal extract`
    /// and `lineal diff` honour it.
    async fn corrections_file(&self, ctx: &Context<'_>, project: Option<String>) -> Result<String> {
        let all = Desk::open(ctx, project.as_deref(), Role::Viewer)?.all().await?;
        Ok(rules::to_file(all.into_iter().map(|one| one.stated).collect()))
    }
}

#[derive(Default)]
pub struct CorrectionMutation;

#[Object]
impl CorrectionMutation {
    /// Rejects, confirms or adds the flow edge between two members, two objects, or a member and the object whose rows
    /// it decides. It replaces any earlier ruling on that edge, and returns once the graph shows it.
    async fn correct_edge(
        &self,
        ctx: &Context<'_>,
        verdict: Verdict,
        from: ID,
        to: ID,
        reason: String,
        project: Option<String>,
    ) -> Result<Correction> {
        let desk = Desk::open(ctx, project.as_deref(), Role::Steward)?;
        let ids = [from.as_str(), to.as_str()];
        let found = desk.elements(&ids).await?;
        let [from, to] = ids.map(|id| found.get(id).cloned().ok_or_else(|| ApiError::no_element(id)));
        let ends = Ends { from: from?, to: to? };
        let ruling = match verdict {
            Verdict::Reject => Ruling::Reject(ends),
            Verdict::Confirm => Ruling::Confirm(ends),
            Verdict::Add => Ruling::Add(ends),
            Verdict::Dismiss => {
                return Err(ApiError::bad_request("Only a warning is dismissed: use `dismissWarning`."));
            }
        };
        let stated = desk.state(ruling, &reason)?;
        let earlier = desk.all().await?.into_iter().filter(|one| one.ends() == Some(ids));
        let (undone, earlier): (Vec<_>, Vec<_>) = earlier.map(|one| (one.stored.id, one.stated)).unzip();
        let made = desk.make(undone, &[stated]).await?.pop();
        let made = made.ok_or_else(|| ApiError::new(Code::NotFound, "Somebody has undone the correction already."))?;
        // Only the computed graph can say whether a path through a process joins the two.
        if made.problem.is_some() {
            desk.change(vec![made.id.0], &earlier).await?;
            return Err(ApiError::bad_request(format!(
                "The scanned code makes no edge {}. If other tables or views lie between the two, correct one of those steps.",
                made.subject
            )));
        }
        Ok(made)
    }

    /// Dismisses the warnings on a line of a file. They stay dismissed for as long as they say the same about the same
    /// code, wherever in the file that moves.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn dismiss_warning(
        &self,
        ctx: &Context<'_>,
        file: String,
        line: u32,
        reason: String,
        scan: Option<String>,
        #[graphql(desc = "Only those with this code.")] code: Option<String>,
        #[graphql(desc = "Only the one with this message.")] message: Option<String>,
        project: Option<String>,
    ) -> Result<Vec<Correction>> {
        let desk = Desk::open(ctx, project.as_deref(), Role::Steward)?;
        let (reader, filter) =
            (desk.scope.reader(), DiagnosticFilter { scan, code, file: Some(file.clone()), ..Default::default() });
        let read = |_| async {
            let mut warnings = Vec::new();
            for finding in reader.diagnostics(&filter, WHOLE).await? {
                let is_meant =
                    finding.line == line && message.as_ref().is_none_or(|message| *message == finding.message);
                if is_meant && finding.severity != Severity::Error && finding.code != rules::UNMATCHED {
                    let text = reader.documents(&[reader.document_key(&finding.scan, &finding.file)]).await?.pop();
                    warnings.push(Warning::of(&finding, text.as_ref().map_or("", |(_, text)| text)));
                }
            }
            Ok::<_, ApiError>(warnings)
        };
        let (_, warnings) = desk.gateway.store.consistent(&desk.scope.name, read).await?;
        if warnings.is_empty() {
            return Err(ApiError::new(Code::NotFound, format!("There is no such warning on line {line} of {file:?}.")));
        }
        let stated = warnings.into_iter().map(|warning| desk.state(Ruling::Dismiss(warning), &reason));
        desk.make(Vec::new(), &stated.collect::<Result<Vec<_>>>()?).await
    }

    /// Withdraws a correction, and returns once the graph is without it. False if there was none.
    async fn undo_correction(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<bool> {
        let desk = Desk::open(ctx, project.as_deref(), Role::Steward)?;
        let known = desk.all().await?.iter().any(|one| one.stored.id == id.0);
        if known {
            desk.change(vec![id.0], &[]).await?;
        }
        Ok(known)
    }

    /// Adds the corrections of a file as `correctionsFile` gives it, all or none, and gives them as they now stand.
    /// Each replaces any ruling on the same edge or warning, and keeps the author and the time that the file names.
    async fn import_corrections(
        &self,
        ctx: &Context<'_>,
        text: String,
        project: Option<String>,
    ) -> Result<Vec<Correction>> {
        let desk = Desk::open(ctx, project.as_deref(), Role::Steward)?;
        let refuse = |(_, fault)| ApiError::bad_request(format!("Nothing was imported. {fault}"));
        let mut stated = rules::from_file(&text).map_err(refuse)?;
        for one in stated.iter_mut().filter(|one| one.by.is_empty()) {
            (one.by, one.at) = (desk.by.into(), jiff::Timestamp::now());
        }
        desk.make(Vec::new(), &stated).await
    }
}
