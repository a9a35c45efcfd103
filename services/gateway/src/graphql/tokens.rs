//! Invitations and tokens.

use std::time::Duration;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use lineal_store::access::{self, Holder, NewToken, Rights};

use super::accounts::administrator;
use super::scans::timestamp;
use super::session::{Access, Session};
use crate::access::Role;
use crate::error::{ApiError, Code, Result};

const MOST_DAYS: u32 = 730;

/// What a token is good for.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "access::TokenKind")]
enum TokenKind {
    /// A sign-in: all that its user may do.
    Session,
    /// The same, but it cannot make tokens.
    Api,
    /// Only to be exchanged, once, for a session.
    Invitation,
    /// Only to update one scan with `lineal scan --server`.
    Scan,
    /// Only to post OpenLineage events to one project.
    Events,
}

/// A token, without its secret.
#[derive(SimpleObject)]
struct Token {
    /// What `revokeToken` takes.
    id: ID,
    /// Whose it is.
    user: String,
    /// What it is for, in its maker's words.
    name: String,
    /// What it is good for.
    kind: TokenKind,
    /// Of a token for a scan or for events.
    project: Option<String>,
    /// Of a token for a scan.
    scan: Option<String>,
    /// Who made it.
    created_by: String,
    /// When.
    created_at: Option<String>,
    /// When it stops working.
    expires_at: Option<String>,
}

impl From<access::Token> for Token {
    fn from(token: access::Token) -> Self {
        let access::Token { id, user, name, kind, project, scan, created_by, created_at, expires_at } = token;
        let (created_at, expires_at) = (timestamp(created_at), timestamp(expires_at));
        Self { id: ID(id), user, name, kind: kind.into(), project, scan, created_by, created_at, expires_at }
    }
}

/// A token that has just been made.
#[derive(SimpleObject)]
struct IssuedToken {
    /// Shown only now: lineal keeps just its hash. An invitation's link is `/#invite=SECRET`.
    secret: String,
    /// All else about it.
    token: Token,
}

fn lifetime(days: u32) -> Result<Duration> {
    match days {
        1..=MOST_DAYS => Ok(Duration::from_hours(24) * days),
        _ => Err(ApiError::bad_request(format!("A token lasts 1 to {MOST_DAYS} days."))),
    }
}

impl Session {
    /// The user whose tokens are meant. Only an administrator may name another.
    fn token_owner(&self, named: Option<&str>) -> Result<String> {
        let name = named.map_or_else(|| self.principal.name.clone(), |name| Holder::User(name).name());
        if name != self.principal.name {
            self.principal.require_administrator()?;
        }
        Ok(name)
    }

    /// A token that could make others would outlive its own expiry and revocation through them.
    fn require_sign_in(&self) -> Result<()> {
        let message = "An API token cannot make tokens or invitations. Sign in, or use admin.token.";
        if self.principal.kind() == access::TokenKind::Session {
            Ok(())
        } else {
            Err(ApiError::new(Code::Forbidden, message))
        }
    }

    async fn issue(&self, new: NewToken<'_>) -> Result<IssuedToken> {
        let (token, secret) = self.gateway.store.create_token(new).await?;
        Ok(IssuedToken { secret, token: token.into() })
    }
}

#[derive(Default)]
pub struct TokenQuery;

#[Object]
impl TokenQuery {
    /// The caller's live tokens and sign-ins, oldest first. An administrator of the server may name another user.
    async fn tokens(&self, ctx: &Context<'_>, user: Option<String>) -> Result<Vec<Token>> {
        let user = ctx.session().token_owner(user.as_deref())?;
        Ok(ctx.session().gateway.store.tokens(&user).await?.into_iter().map(Token::from).collect())
    }
}

#[derive(Default)]
pub struct TokenMutation;

#[Object]
impl TokenMutation {
    /// Makes the user if need be, and an invitation that replaces any earlier one. `POST /auth/accept` with its secret
    /// as the token gives a session, once. For administrators of the server.
    async fn invite_user(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(desc = "Replaces the user's groups.")] groups: Option<Vec<String>>,
        #[graphql(default = 7)] days: u32,
    ) -> Result<IssuedToken> {
        let (session, lifetime) = (administrator(ctx)?, lifetime(days)?);
        session.require_sign_in()?;
        let by = &session.principal.name;
        session.gateway.store.save_user(&name, groups.as_deref(), Rights::default(), by).await?;
        let kind = access::TokenKind::Invitation;
        session.issue(NewToken { name: "Invitation", kind, by, ..NewToken::session(&name, lifetime) }).await
    }

    /// Makes a token for programs. It has whatever rights its user has when it is used, unless `scan` or `events`
    /// limits it to that one task in `project`.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn create_token(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(default = 90)] days: u32,
        #[graphql(desc = "An administrator of the server may name another user.")] user: Option<String>,
        project: Option<String>,
        scan: Option<String>,
        #[graphql(default)] events: bool,
    ) -> Result<IssuedToken> {
        let session = ctx.session();
        session.require_sign_in()?;
        let (user, lifetime) = (session.token_owner(user.as_deref())?, lifetime(days)?);
        let kind = match (&scan, events) {
            (Some(_), true) => return Err(ApiError::bad_request("A token is for a scan or for events, not both.")),
            (Some(_), false) => access::TokenKind::Scan,
            (None, true) => access::TokenKind::Events,
            (None, false) if project.is_some() => {
                return Err(ApiError::bad_request("`project` limits only a token for a `scan` or for `events`."));
            }
            (None, false) => access::TokenKind::Api,
        };
        let scope = (kind != access::TokenKind::Api)
            .then(|| ctx.project(project.as_deref(), Role::Administrator))
            .transpose()?;
        let (project, scan) = (scope.as_ref().map(|scope| &*scope.name), scan.as_deref());
        session
            .issue(NewToken { user: &user, name: &name, kind, project, scan, lifetime, by: &session.principal.name })
            .await
    }

    /// Ends one of the caller's tokens at once, and says whether there was one. An administrator of the server may end
    /// anybody's.
    async fn revoke_token(&self, ctx: &Context<'_>, id: ID) -> Result<bool> {
        let Session { gateway, principal, .. } = ctx.session();
        let user = (!principal.is_administrator()).then_some(principal.name.as_str());
        Ok(gateway.store.revoke_token(&id, user).await?)
    }

    /// Ends the session of this request. False for any other kind of token, which stays good.
    async fn sign_out(&self, ctx: &Context<'_>) -> Result<bool> {
        let Session { gateway, principal, .. } = ctx.session();
        match principal.token.as_ref().filter(|token| token.kind == access::TokenKind::Session) {
            Some(token) => Ok(gateway.store.revoke_token(&token.id, None).await?),
            None => Ok(false),
        }
    }
}
