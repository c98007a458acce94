//! Finds the file of each module as rustc does.

use super::text_of;
use std::path::{Path, PathBuf};
use syn::ext::IdentExt;
use syn::{ItemMod, Meta};

/// The folders in which the modules that one module declares are looked for.
#[derive(Clone)]
pub struct ModuleFolders {
    /// Holds the file of a plain `mod name;`.
    pub by_name: PathBuf,
    /// What a `#[path]` starts from.
    by_path: PathBuf,
}

impl ModuleFolders {
    /// For a crate's root, or any other file whose modules lie beside it.
    pub fn beside(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file);
        Self { by_name: folder.to_owned(), by_path: folder.to_owned() }
    }

    /// The file of a module that is declared here, or `None` if it is inline; and its own folders.
    pub fn enter<'m>(
        &self,
        declared: &ItemMod,
        attributes: impl IntoIterator<Item = &'m Meta>,
    ) -> (Option<PathBuf>, Self) {
        let path = attributes.into_iter().find_map(|it| text_of(it, "path"));
        let by_name = self.by_name.join(declared.ident.unraw().to_string());
        match (&declared.content, path.map(|it| self.by_path.join(it))) {
            (Some(_), path) => {
                let folder = path.unwrap_or(by_name);
                (None, Self { by_name: folder.clone(), by_path: folder })
            }
            (None, Some(file)) => (Some(file.clone()), Self::beside(&file)),
            (None, None) => {
                let flat = by_name.with_extension("rs");
                let file = if flat.exists() { flat } else { by_name.join("mod.rs") };
                (Some(file.clone()), Self { by_name, ..Self::beside(&file) })
            }
        }
    }
}
