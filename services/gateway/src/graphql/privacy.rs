//! Where personal data is, and how it got there. The worker works the classes out; this only looks them up.

use std::collections::HashMap;
use std::sync::Arc;

use async_graphql::async_trait::async_trait;
use async_graphql::dataloader::Loader;
use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};
use lineal_discovery as discovery;
use lineal_ingest::{Action, Basis, Classified, REPORT_KINDS};
use lineal_model::Level;
use lineal_store::privacy as stored;
use lineal_store::read::Node;

use super::elements::{self, Element};
use super::limits::{self, SEARCH_COST};
use super::loaders::Batches;
use super::scans::{request, timestamp};
use super::session::{Access, Scope};
use crate::access::Role;
use crate::error::{ApiError, Result};

const LONGEST_NOTE: usize = 2_000;

/// How private data is, in rising order.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "discovery::Privacy")]
pub enum PrivacyClass {
    /// No personal data is known to be in it.
    None,
    /// It identifies someone only together with other columns.
    Candidate,
    /// It identifies someone. Its values are not stored.
    Private,
    /// It is enough for fraud. Its values are not stored.
    Sensitive,
}

/// What a column means.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "discovery::SemanticType")]
pub enum SemanticType {
    /// An e-mail address.
    Email,
    /// A telephone number.
    Phone,
    /// The number of a payment card.
    Card,
    /// An international bank account number.
    Iban,
    /// A number that a state gives a person.
    NationalId,
    /// The name of a person, or a part of it.
    PersonName,
    /// A street address.
    Address,
    /// A date of birth.
    BirthDate,
    /// An IP address.
    IpAddress,
    /// A postal code.
    PostalCode,
    /// Degrees north.
    Latitude,
    /// Degrees east.
    Longitude,
    /// A country's name or code.
    Country,
    /// A state or province.
    Region,
}

/// Why an element has its class.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum PrivacyBasis {
    /// A steward says so.
    Steward,
    /// An agent saw its values.
    Values,
    /// It has no profile, and its name leaves little doubt.
    Name,
    /// It is derived from, or equivalent to, a member of that class.
    Derived,
    /// It holds a member of that class.
    Members,
    /// It embeds a report or worksheet of that class.
    Embedded,
}

/// The privacy class of an element, and the reason for it.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Privacy {
    /// The element's id.
    id: ID,
    /// The gravest that it has by itself or from upstream.
    pub class: PrivacyClass,
    /// Null if the class is `NONE`.
    basis: Option<PrivacyBasis>,
    /// The sort of personal data, where its path starts. Null for anything but a member.
    semantic_type: Option<SemanticType>,
    #[graphql(skip)]
    from: Option<String>,
    /// What was found in the object that is the element or holds it.
    #[graphql(skip)]
    found: Option<Arc<Found>>,
    #[graphql(skip)]
    project: Arc<str>,
}

/// An object's [`stored::PersonalData`], ready to look members up in.
pub struct Found {
    object: stored::PersonalData,
    /// Sorted by id.
    members: Vec<Classified>,
}

impl Found {
    fn new(object: stored::PersonalData) -> Result<Arc<Self>> {
        let mut members: Vec<Classified> = serde_json::from_str(&object.members).map_err(lineal_ingest::Error::from)?;
        members.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        Ok(Arc::new(Self { object, members }))
    }

    fn inside(&self, id: &str) -> &[Classified] {
        let prefix = format!("{id}/");
        let rest = &self.members[self.members.partition_point(|member| member.id < prefix)..];
        &rest[..rest.partition_point(|member| member.id.starts_with(&prefix))]
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FoundIn(String);

#[derive(Clone, PartialEq, Eq, Hash)]
struct RulingOn(String);

#[async_trait]
impl Loader<FoundIn> for Batches {
    type Value = Arc<Found>;
    type Error = ApiError;

    async fn load(&self, ids: &[FoundIn]) -> Result<HashMap<FoundIn, Self::Value>> {
        let objects = self.0.personal_data_of(&ids.iter().map(|id| id.0.as_str()).collect::<Vec<_>>()).await?;
        objects.into_iter().map(|object| Ok((FoundIn(object.element.clone()), Found::new(object)?))).collect()
    }
}

#[async_trait]
impl Loader<RulingOn> for Batches {
    type Value = stored::PrivacyRuling;
    type Error = ApiError;

    async fn load(&self, _: &[RulingOn]) -> Result<HashMap<RulingOn, Self::Value>> {
        let rulings = self.0.store().privacy_rulings(self.0.project()).await?;
        Ok(rulings.into_iter().map(|ruling| (RulingOn(ruling.element.clone()), ruling)).collect())
    }
}

pub async fn ruling_on(ctx: &Context<'_>, project: &str, id: &str) -> Result<Option<stored::PrivacyRuling>> {
    ctx.project(Some(project), Role::Viewer)?.graph().await?.batches.load_one(RulingOn(id.into())).await
}

impl Privacy {
    fn new(project: &Arc<str>, id: &str, found: Option<Arc<Found>>) -> Self {
        use discovery::Privacy::{Candidate, Private, Sensitive};
        let (mut class, mut basis, mut semantic_type, mut from) = (discovery::Privacy::None, None, None, None);
        if let Some(found @ Found { object, members }) = found.as_deref() {
            if let Ok(at) = members.binary_search_by(|member| member.id.as_str().cmp(id)) {
                Classified { privacy: class, semantic_type, .. } = members[at];
                from = members[at].from.clone();
                basis = Some(match members[at].basis {
                    Basis::Steward => PrivacyBasis::Steward,
                    Basis::Values => PrivacyBasis::Values,
                    Basis::Name => PrivacyBasis::Name,
                    Basis::Derived => PrivacyBasis::Derived,
                });
            } else if object.element == id && object.through.is_some() {
                class = [Candidate, Private].into_iter().find(|&it| it as u8 == object.rank).unwrap_or(Sensitive);
                (basis, from) = (Some(PrivacyBasis::Embedded), object.through.clone());
            } else if let Some(gravest) = found.inside(id).iter().map(|member| member.privacy).max() {
                (class, basis) = (gravest, Some(PrivacyBasis::Members));
            }
        }
        let semantic_type = semantic_type.map(Into::into);
        Self { id: id.into(), class: class.into(), basis, semantic_type, from, found, project: project.clone() }
    }

    /// Those that a request asks for at one time are read together.
    pub async fn load(ctx: &Context<'_>, project: &Arc<str>, id: &str) -> Result<Self> {
        ctx.session().spend(1)?;
        let scope = ctx.project(Some(project), Role::Viewer)?;
        let holders: Vec<FoundIn> = Node::ancestor_ids(id).chain([id]).map(|id| FoundIn(id.into())).collect();
        let mut found = scope.graph().await?.batches.load_many(holders.iter().cloned()).await?;
        Ok(Self::new(project, id, holders.iter().rev().find_map(|holder| found.remove(holder))))
    }

    fn inside(&self, least: PrivacyClass) -> impl Iterator<Item = &Classified> {
        let members = self.found.iter().flat_map(|found| found.inside(&self.id));
        members.filter(move |member| member.privacy >= least.into())
    }
}

#[ComplexObject]
impl Privacy {
    /// What it is about.
    async fn element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.id)).await
    }

    /// A shortest way by which the class gets here, from where it starts to this element. Empty if it starts here.
    async fn path(&self, ctx: &Context<'_>) -> Result<Vec<Privacy>> {
        let (mut path, mut next) = (Vec::new(), self.from.as_ref().map(|_| self.id.0.clone()));
        while let Some(id) = next {
            let step = Privacy::load(ctx, &self.project, &id).await?;
            next = step.from.clone();
            path.push(step);
        }
        path.reverse();
        Ok(path)
    }

    /// The members inside an object or a part that have at least this class, the gravest first.
    async fn members(
        &self,
        ctx: &Context<'_>,
        #[graphql(default_with = "PrivacyClass::Candidate")] at_least: PrivacyClass,
        #[graphql(default = 5000)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<Vec<Privacy>> {
        limits::page(first, offset)?;
        let mut members: Vec<&Classified> = self.inside(at_least).collect();
        members.sort_by_key(|member| std::cmp::Reverse(member.privacy));
        let page = members.into_iter().skip(offset as usize).take(first as usize);
        let page: Vec<_> = page.map(|member| Privacy::new(&self.project, &member.id, self.found.clone())).collect();
        ctx.session().spend(page.len())?;
        Ok(page)
    }

    /// How many `members` there are.
    async fn member_count(&self, #[graphql(default_with = "PrivacyClass::Candidate")] at_least: PrivacyClass) -> usize {
        self.inside(at_least).count()
    }

    /// What a steward has said of it.
    async fn ruling(&self, ctx: &Context<'_>) -> Result<Option<PrivacyRuling>> {
        ruling_on(ctx, &self.project, &self.id)
            .await?
            .map(|ruling| PrivacyRuling::new(&self.project, ruling))
            .transpose()
    }
}

/// A steward's word on a member. It outlives rescans, and waits for a member that has vanished.
#[derive(SimpleObject)]
#[graphql(complex)]
struct PrivacyRuling {
    /// The member's id.
    id: ID,
    /// Its dotted name.
    path: String,
    /// Takes the place of the classifier's.
    class: PrivacyClass,
    /// Takes the place of the classifier's.
    semantic_type: Option<SemanticType>,
    /// The data is made anonymous here, so no class from upstream reaches the member or passes through it.
    anonymous: bool,
    /// Why.
    note: Option<String>,
    /// Who ruled.
    updated_by: String,
    /// When.
    updated_at: Option<String>,
    #[graphql(skip)]
    project: Arc<str>,
}

impl PrivacyRuling {
    fn new(project: &Arc<str>, ruling: stored::PrivacyRuling) -> Result<Self> {
        let class = lineal_ingest::ruled_class(&ruling)?;
        Ok(Self {
            id: ID(ruling.element),
            path: ruling.path,
            class: class.privacy.into(),
            semantic_type: class.semantic_type.map(Into::into),
            anonymous: ruling.anonymous,
            note: ruling.note,
            updated_by: ruling.updated_by,
            updated_at: timestamp(ruling.updated_at),
            project: project.clone(),
        })
    }
}

#[ComplexObject]
impl PrivacyRuling {
    /// Null while it is not in the graph.
    async fn element(&self, ctx: &Context<'_>) -> Result<Option<Element>> {
        Element::load(ctx, &self.project, Some(&self.id)).await
    }
}

/// One page of the objects that hold or show personal data.
#[derive(SimpleObject)]
struct PersonalData {
    /// On all pages.
    total: u64,
    /// The gravest first, then by dotted name.
    objects: Vec<Privacy>,
    /// How many objects of each kind have the class, whatever `kinds` were asked for.
    counts: Vec<PersonalDataCount>,
}

/// How many objects of a kind hold or show personal data.
#[derive(SimpleObject)]
struct PersonalDataCount {
    /// As in `Element.kind`.
    kind: String,
    /// Whether it is among the kinds that are listed by default.
    report: bool,
    /// In objects.
    count: u64,
}

#[derive(Default)]
pub struct PrivacyQuery;

#[Object]
impl PrivacyQuery {
    /// Which reports show personal data? With `kinds`, which other objects hold it.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn personal_data(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        #[graphql(
            desc = "By default reports, dashboards, worksheets, web pages and exposures. An empty list means all."
        )]
        kinds: Option<Vec<String>>,
        #[graphql(default_with = "PrivacyClass::Private")] at_least: PrivacyClass,
        #[graphql(default = 100)] first: u32,
        #[graphql(default)] offset: u32,
    ) -> Result<PersonalData> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let kinds = if kinds.is_some() { elements::kinds(kinds.as_deref())? } else { REPORT_KINDS.to_vec() };
        let (reader, page) = (&scope.graph().await?.reader, limits::page(first, offset)?);
        let rank = discovery::Privacy::from(at_least) as u8;
        let (objects, counts) =
            tokio::try_join!(reader.personal_data(rank, &kinds, page), reader.personal_data_counts(rank))?;
        let is_among = |kinds: &[lineal_model::Kind], name: &str| kinds.iter().any(|kind| kind.name() == name);
        let privacy = |object: stored::PersonalData| {
            Ok(Privacy::new(&scope.name, &object.element.clone(), Some(Found::new(object)?)))
        };
        Ok(PersonalData {
            total: counts.iter().filter(|(kind, _)| kinds.is_empty() || is_among(&kinds, kind)).map(|it| it.1).sum(),
            objects: objects.into_iter().map(privacy).collect::<Result<_>>()?,
            counts: counts
                .into_iter()
                .map(|(kind, count)| PersonalDataCount { report: is_among(&REPORT_KINDS, &kind), kind, count })
                .collect(),
        })
    }

    /// The privacy class of a member, part or object.
    async fn privacy(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Privacy> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let element = scope.graph().await?.reader.element(&id).await?.ok_or_else(|| ApiError::no_element(&id))?;
        if element.kind.level() == Level::System {
            return Err(ApiError::bad_request(
                "A system has no class. `personalData` lists the objects that have one.",
            ));
        }
        Privacy::load(ctx, &scope.name, &id).await
    }

    /// All that stewards have ruled about privacy, by dotted name.
    async fn privacy_rulings(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<PrivacyRuling>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let rulings = ctx.session().gateway.store.privacy_rulings(&scope.name).await?;
        rulings.into_iter().map(|ruling| PrivacyRuling::new(&scope.name, ruling)).collect()
    }
}

/// Returns once classes have followed the rulings, and the values of private columns are deleted.
async fn classify_again(ctx: &Context<'_>, scope: &Scope) -> Result<()> {
    ctx.session().gateway.worker.perform(&scope.name, "", request(ctx, Action::Recompute).forced(true)).await?;
    Ok(())
}

#[derive(Default)]
pub struct PrivacyMutation;

#[Object]
impl PrivacyMutation {
    /// Overrules the classifier on one member, in place of any earlier ruling, and returns once all that is downstream
    /// has followed. A graver class from upstream still holds, unless the data is made `anonymous` here.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn rule_privacy(
        &self,
        ctx: &Context<'_>,
        id: ID,
        #[graphql(desc = "By default that of the semantic type, or else `NONE`.")] class: Option<PrivacyClass>,
        semantic_type: Option<SemanticType>,
        #[graphql(default)] anonymous: bool,
        note: Option<String>,
        project: Option<String>,
    ) -> Result<bool> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Steward)?, ctx.session());
        let (store, reader) = (&session.gateway.store, scope.reader());
        let (_, found) = store.consistent(&scope.name, |_| reader.element(&id)).await?;
        let element = found.ok_or_else(|| ApiError::no_element(&id))?;
        let semantic_type = semantic_type.map(discovery::SemanticType::from);
        let privacy = class.map(discovery::Privacy::from).or(semantic_type.map(discovery::SemanticType::privacy));
        let refusal = match privacy {
            _ if element.kind.level() != Level::Member => {
                Some("Rule on a column or another member, not on what holds it.")
            }
            _ if note.as_ref().is_some_and(|note| note.chars().count() > LONGEST_NOTE) => {
                Some("A note may have 2,000 characters.")
            }
            None if !anonymous => Some("Give a class or a semantic type, or say that the data is made anonymous."),
            Some(privacy) if anonymous && privacy.hides_values() => {
                Some("Data that is made anonymous cannot be private or sensitive.")
            }
            _ => None,
        };
        refusal.map_or(Ok(()), |refusal| Err(ApiError::bad_request(refusal)))?;
        let ruling = stored::PrivacyRuling {
            element: element.id,
            path: element.path,
            kind: element.kind.name().into(),
            privacy: privacy.unwrap_or_default().to_string(),
            semantic_type: semantic_type.map(|found| found.to_string()),
            anonymous,
            note: note.filter(|note| !note.trim().is_empty()),
            updated_by: session.principal.name.clone(),
            ..Default::default()
        };
        store.rule_privacy(&scope.name, &ruling).await?;
        classify_again(ctx, &scope).await.map(|()| true)
    }

    /// Leaves a member to the classifier and its lineage again. False if it had no ruling.
    async fn withdraw_privacy_ruling(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Steward)?;
        let withdrawn = ctx.session().gateway.store.withdraw_privacy_ruling(&scope.name, &id).await?;
        classify_again(ctx, &scope).await.map(|()| withdrawn)
    }
}
