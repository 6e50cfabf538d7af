use std::sync::Arc;

/// An immutable stack whose copies share their older items, so that cloning and pushing are O(1).
#[derive(Debug)]
pub struct Chain<T>(Option<Arc<Link<T>>>);

#[derive(Debug)]
struct Link<T> {
    item: T,
    len: usize,
    older: Chain<T>,
}

impl<T> Chain<T> {
    pub(crate) fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.len)
    }

    pub fn last(&self) -> Option<&T> {
        self.0.as_ref().map(|link| &link.item)
    }

    pub fn push(&self, item: T) -> Chain<T> {
        Chain(Some(Arc::new(Link {
            item,
            len: self.len() + 1,
            older: self.clone(),
        })))
    }

    pub fn pop(&self) -> Option<Chain<T>> {
        self.0.as_ref().map(|link| link.older.clone())
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |link| link.older.0.as_deref())
            .map(|link| &link.item)
    }

    pub fn oldest_first(&self) -> impl Iterator<Item = &T> {
        self.newest_first().collect::<Vec<_>>().into_iter().rev()
    }
}

impl<T> Clone for Chain<T> {
    fn clone(&self) -> Self {
        Chain(self.0.clone())
    }
}

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Chain(None)
    }
}

/// Unlinks in a loop: the derived drop would recurse once per item and overflow the stack.
impl<T> Drop for Chain<T> {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next.and_then(Arc::into_inner) {
            next = link.older.0.take();
        }
    }
}
