//! A derived value that is derived again only when what it depends on has changed.

use std::fmt::Debug;

/// A value, and the *basis* that it was derived on: something cheap that differs whenever the value
/// could. Debug builds derive the value anyway, and check that the basis told the truth.
#[derive(Clone, Debug)]
pub struct Memo<B, V> {
    basis: Option<B>,
    value: V,
}

impl<B, V: Default> Default for Memo<B, V> {
    fn default() -> Self {
        Self { basis: None, value: V::default() }
    }
}

impl<B: PartialEq, V: Debug + PartialEq> Memo<B, V> {
    /// Brings the value up to date, and returns it if it has changed. With no basis, it is always
    /// derived.
    pub fn refresh(&mut self, basis: Option<B>, derive: impl FnOnce() -> V) -> Option<&V> {
        if basis.is_some() && basis == self.basis {
            debug_assert_eq!(derive(), self.value, "a value has changed, and its basis has not");
            return None;
        }
        self.basis = basis;
        let value = derive();
        (value != self.value).then(|| {
            self.value = value;
            &self.value
        })
    }
}
