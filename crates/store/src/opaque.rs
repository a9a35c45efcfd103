//! Shared state that is cheap to compile against.

use std::borrow::Borrow;
use std::ops::Deref;
use std::sync::Arc;

/// An [`Arc`] whose content the compiler does not look into. For every future that holds a value, it proves anew that
/// all of that value's parts are `Send`, and for a pool of connections or a cache that takes most of a build's time.
pub struct Opaque<T>(Arc<dyn Borrow<T> + Send + Sync>);

impl<T: Send + Sync + 'static> Opaque<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Opaque<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Opaque<T> {
    type Target = T;

    fn deref(&self) -> &T {
        (*self.0).borrow()
    }
}
