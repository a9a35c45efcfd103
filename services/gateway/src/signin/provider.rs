//! The calls to the provider. The `openidconnect` crate makes them, and checks the ID token.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use futures::FutureExt;
use lineal_store::Opaque;
use moka::future::Cache;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreProviderMetadata,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    HttpRequest, HttpResponse, IssuerUrl, OAuth2TokenResponse, PkceCodeChallenge, RedirectUrl, Scope, TokenResponse,
    UserInfoClaims,
};
use reqwest::Url;

use super::claims::Claims;
use super::{Attempt, OidcSettings, refused};
use crate::error::{ApiError, Code, Result};
use crate::transport::{client_for, is_loopback};

const PATIENCE: Duration = Duration::from_secs(15);
/// How long the provider's addresses and keys are kept, and so how long a new key can take to be known.
const DISCOVERY_LIFE: Duration = Duration::from_secs(30);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct Provider {
    pub(super) settings: OidcSettings,
    /// Where people open the app.
    pub(super) home: Url,
    issuer: IssuerUrl,
    client_id: ClientId,
    http: reqwest::Client,
    discovered: Opaque<Cache<(), Client>>,
}

impl Provider {
    /// `None` if the settings name no provider. It is not called until somebody signs in, so that lineal starts, and
    /// tokens work, while it is down.
    pub fn new(settings: &OidcSettings, home: Option<&Url>, ca_file: Option<&Path>) -> Result<Option<Self>, String> {
        let (issuer, client_id) = match (&settings.issuer, &settings.client_id) {
            (None, None) => return Ok(None),
            (Some(issuer), Some(client_id)) => (issuer.clone(), ClientId::new(client_id.clone())),
            _ => return Err("Set both oidc.issuer and oidc.client_id.".into()),
        };
        let is_safe = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
        let issuer = IssuerUrl::new(issuer).ok().filter(|issuer| is_safe(issuer.url()));
        let issuer = issuer.ok_or("oidc.issuer must be an address that starts with https://.")?;
        let home = home.ok_or("Set gateway.public_url, so that the provider can send people back to lineal.")?;
        for group in settings.groups.keys() {
            lineal_store::check_name(group).map_err(|error| format!("oidc.groups: {error}"))?;
        }
        let http = client_for(issuer.url(), ca_file)?.timeout(PATIENCE).build().map_err(|error| causes(&error))?;
        let discovered = Opaque::new(Cache::builder().time_to_live(DISCOVERY_LIFE).build());
        Ok(Some(Self { settings: settings.clone(), home: home.clone(), issuer, client_id, http, discovered }))
    }

    pub(super) async fn authorization_url(&self, attempt: &Attempt, state: String) -> Result<Url> {
        let (client, nonce) = (self.client().await?, attempt.nonce());
        let scopes = self.settings.scopes.iter().filter(|scope| *scope != "openid").cloned().map(Scope::new);
        let request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || CsrfToken::new(state), || nonce)
            .add_scopes(scopes)
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&attempt.verifier()));
        Ok(request.url().0)
    }

    /// What the provider says of the user to whom it gave this code.
    pub(super) async fn claims(&self, attempt: &Attempt, code: String) -> Result<Claims> {
        let (client, http) = (self.client().await?, |request| call(self.http.clone(), request));
        let exchange = client.exchange_code(AuthorizationCode::new(code)).map_err(failed)?;
        let tokens = exchange.set_pkce_verifier(attempt.verifier()).request_async(&http).await.map_err(failed)?;
        let id_token = tokens.id_token().ok_or_else(|| refused("The provider gave no ID token."))?;
        let subject = id_token.claims(&client.id_token_verifier(), &attempt.nonce()).map_err(failed)?.subject().clone();
        let mut claims =
            Claims::of_verified(&id_token.to_string()).ok_or_else(|| refused("The ID token is not JSON."))?;
        // Some providers keep the ID token small, and tell the rest only when asked.
        if claims.is_thin(&self.settings) && client.user_info_url().is_some() {
            let request = client.user_info(tokens.access_token().clone(), Some(subject)).map_err(failed)?;
            let more: UserInfoClaims<Claims, CoreGenderClaim> = request.request_async(&http).await.map_err(failed)?;
            claims.fill_from(serde_json::to_value(more).map_err(failed)?);
        }
        Ok(claims)
    }

    async fn client(&self) -> Result<Client> {
        self.discovered.try_get_with((), self.discover().boxed()).boxed().await.map_err(|error| (*error).clone())
    }

    async fn discover(&self) -> Result<Client> {
        let http = |request| call(self.http.clone(), request);
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &http).await.map_err(|error| {
            let message = format!("The provider at {} cannot be used: {}", self.issuer.as_str(), causes(&error));
            tracing::warn!("{message}");
            ApiError::new(Code::Unavailable, message)
        })?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let basic = methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let secret = self.settings.client_secret.clone().map(ClientSecret::new);
        Ok(CoreClient::from_provider_metadata(metadata, self.client_id.clone(), secret)
            .set_auth_type(if basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::new(format!("{}auth/callback", self.home)).map_err(failed)?))
    }
}

async fn call(client: reqwest::Client, request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    let answer = client.execute(request.try_into()?).await?;
    let (status, headers) = (answer.status(), answer.headers().clone());
    let mut response = HttpResponse::new(answer.bytes().await?.into());
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}

fn failed(error: impl Error) -> ApiError {
    let message = format!("The sign-in failed: {}", causes(&error));
    tracing::warn!("{message}");
    refused(message)
}

/// The outermost error only says that a request failed; the reason is further in.
fn causes(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
