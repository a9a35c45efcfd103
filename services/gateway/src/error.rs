//! Errors as clients see them: a sentence, and a code to branch on.

use async_graphql::{ErrorExtensionValues, ServerError};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    BadRequest,
    Unauthenticated,
    Forbidden,
    NotFound,
    TooLarge,
    Timeout,
    Updating,
    Unavailable,
    Internal,
}

impl Code {
    fn parts(self) -> (&'static str, StatusCode) {
        match self {
            Code::BadRequest => ("BAD_REQUEST", StatusCode::BAD_REQUEST),
            Code::Unauthenticated => ("UNAUTHENTICATED", StatusCode::UNAUTHORIZED),
            Code::Forbidden => ("FORBIDDEN", StatusCode::FORBIDDEN),
            Code::NotFound => ("NOT_FOUND", StatusCode::NOT_FOUND),
            Code::TooLarge => ("TOO_LARGE", StatusCode::PAYLOAD_TOO_LARGE),
            Code::Timeout => ("TIMEOUT", StatusCode::GATEWAY_TIMEOUT),
            Code::Updating => ("UPDATING", StatusCode::SERVICE_UNAVAILABLE),
            Code::Unavailable => ("UNAVAILABLE", StatusCode::SERVICE_UNAVAILABLE),
            Code::Internal => ("INTERNAL", StatusCode::INTERNAL_SERVER_ERROR),
        }
    }

    pub fn extensions(self) -> Option<ErrorExtensionValues> {
        let mut extensions = ErrorExtensionValues::default();
        extensions.set("code", self.parts().0);
        Some(extensions)
    }
}

/// It has no `Display`, since async-graphql would then convert it by that and drop the code.
#[derive(Clone, Debug)]
pub struct ApiError {
    pub code: Code,
    pub message: String,
}

impl ApiError {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(Code::BadRequest, message)
    }

    pub fn no_element(id: &str) -> Self {
        Self::new(
            Code::NotFound,
            format!("There is no element with the id {id:?}. Find one with `search` or `resolve`."),
        )
    }
}

impl From<lineal_store::Error> for ApiError {
    fn from(error: lineal_store::Error) -> Self {
        use lineal_store::Error;
        let code = match error {
            Error::NoProject(_) | Error::Missing(_) => Code::NotFound,
            Error::Name { .. } | Error::Invalid(_) => Code::BadRequest,
            Error::Timeout => Code::Timeout,
            Error::Updating(_) => Code::Updating,
            Error::OutOfMemory => Code::TooLarge,
            Error::Unreachable(_) | Error::Unauthorized => Code::Unavailable,
            _ => Code::Internal,
        };
        if matches!(code, Code::Internal | Code::Unavailable) {
            tracing::warn!(%error, "a request failed");
        }
        Self::new(code, error.to_string())
    }
}

impl From<lineal_ingest::Error> for ApiError {
    fn from(error: lineal_ingest::Error) -> Self {
        use lineal_ingest::Error;
        let code = match error {
            Error::Store(error) => return error.into(),
            Error::NoScan(_) | Error::NoRun(_) => Code::NotFound,
            Error::Stored(_) | Error::Panic(_) => Code::Internal,
            _ => Code::BadRequest,
        };
        Self::new(code, error.to_string())
    }
}

impl From<ApiError> for async_graphql::Error {
    fn from(error: ApiError) -> Self {
        Self { message: error.message, source: None, extensions: error.code.extensions() }
    }
}

impl From<ApiError> for async_graphql::Response {
    fn from(error: ApiError) -> Self {
        let mut only = ServerError::new(error.message, None);
        only.extensions = error.code.extensions();
        Self::from_errors(vec![only])
    }
}

/// Every route reports errors in the shape of GraphQL, so a client needs one way to read them.
impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.code.parts().1, Json(async_graphql::Response::from(self))).into_response()
    }
}
