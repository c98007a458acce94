//! Reads each different view once, and makes sure that a sequence always has the same one.

use crate::model::{NodeId, Tree, View, Vocabulary};
use crate::{Error, text};
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

/// The texts are kept only for the error message, and only up to this much in all.
const MOST_KEPT_BYTES: usize = 4 << 20;

/// The views that the executions in one tree have shown.
#[derive(Default)]
pub(super) struct Views {
    /// By the hash of the text, a place in `read`.
    places: FxHashMap<u64, u32>,
    read: Vec<(Arc<View>, Option<String>)>,
    kept_bytes: usize,
    /// By node.
    seen: Vec<Option<u32>>,
}

impl Views {
    pub(super) fn is_empty(&self) -> bool {
        self.read.is_empty()
    }

    /// `texts` are those of the execution that ended at `node`, each with the steps before it.
    pub(super) fn take(
        &mut self,
        tree: &Tree,
        vocabulary: &Vocabulary,
        mut node: NodeId,
        texts: Vec<(usize, String)>,
    ) -> Result<Vec<Option<Arc<View>>>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        self.seen.resize(tree.node_count(), None);
        let (mut views, mut unsteady) = (vec![None; tree.depth(node) + 1], None);
        for (steps, text) in texts.into_iter().rev() {
            while tree.depth(node) > steps {
                node = tree.parent(node);
            }
            let place = self.place(&text);
            let earlier = *self.seen[node.index()].get_or_insert(place);
            if earlier != place {
                unsteady = Some((node, earlier, text));
            }
            views[tree.depth(node)] = Some(Arc::clone(&self.read[place as usize].0));
        }
        let Some((node, earlier, text)) = unsteady else { return Ok(views) };
        Err(Error::Driver(format!(
            "the view differs between two runs of {}: {}. Leave out what varies, such as an address, a time or the order of a `HashMap`: `view = |system| ..` chooses what is shown",
            text::sequence(&vocabulary.names(&tree.word(node))),
            contrast(self.read[earlier as usize].1.as_deref(), &text)
        )))
    }

    fn place(&mut self, text: &str) -> u32 {
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        *self.places.entry(hasher.finish()).or_insert_with(|| {
            self.kept_bytes += text.len();
            let kept = (self.kept_bytes <= MOST_KEPT_BYTES).then(|| text.to_owned());
            self.read.push((Arc::new(View::parse(text)), kept));
            self.read.len() as u32 - 1
        })
    }
}

fn contrast(first: Option<&str>, second: &str) -> String {
    let [then, now] =
        text::contrast([first.unwrap_or(""), second].map(|it| text::printable(it).into_owned()));
    match first {
        Some(_) => format!("first `{then}`, then `{now}`"),
        None => format!("the second time it was `{now}`"),
    }
}
