//! Joins the features' resolvers into one root type.
//!
//! async-graphql nests the future of each merged object inside the next, and each level is as large as the largest
//! resolver, which overflows a thread's stack. So each feature's future is put on the heap.

use std::borrow::Cow;

use async_graphql::parser::types::Field;
use async_graphql::registry::Registry;
use async_graphql::{ContainerType, Context, ContextSelectionSet, OutputType, Positioned, ServerResult, Value};
use futures::future::BoxFuture;

/// Declares a root type with the fields of all the listed objects.
macro_rules! merged {
    ($(#[$doc:meta])* $name:ident($($feature:ty),* $(,)?)) => {
        $(#[$doc])*
        #[derive(async_graphql::MergedObject, Default)]
        pub struct $name($(merge::Feature<$feature>),*);
    };
}

pub(super) use merged;

#[derive(Default)]
pub struct Feature<T>(T);

impl<T: ContainerType> Feature<T> {
    fn boxed<'a>(&'a self, ctx: &'a Context<'_>) -> BoxFuture<'a, ServerResult<Option<Value>>> {
        Box::pin(self.0.resolve_field(ctx))
    }
}

impl<T: ContainerType> ContainerType for Feature<T> {
    async fn resolve_field(&self, ctx: &Context<'_>) -> ServerResult<Option<Value>> {
        self.boxed(ctx).await
    }
}

impl<T: OutputType> OutputType for Feature<T> {
    fn type_name() -> Cow<'static, str> {
        T::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        T::create_type_info(registry)
    }

    async fn resolve(&self, ctx: &ContextSelectionSet<'_>, field: &Positioned<Field>) -> ServerResult<Value> {
        self.0.resolve(ctx, field).await
    }
}
