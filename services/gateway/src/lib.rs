//! The HTTP and GraphQL server.
