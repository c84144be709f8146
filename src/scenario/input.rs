//! From a command's arguments to the files that they name.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builtin;
use super::limits::FILES_MAX;
use crate::yaml::{BYTES_MAX, Error, File, Result, unknown};

pub struct Input {
    pub file: Arc<File>,
    /// Whether it was only found in a folder, where files that are no manifests are usual.
    pub found: bool,
    /// None for text that came from no file.
    pub path: Option<PathBuf>,
}

/// Reads built-in names, files, folders and `-`. A file that is named twice is read once.
pub fn read(arguments: &[impl AsRef<OsStr>]) -> Result<Vec<Input>> {
    let mut reader = Reader {
        inputs: Vec::new(),
        seen: BTreeSet::new(),
        room: BYTES_MAX,
    };
    for argument in arguments {
        let (path, word) = (Path::new(argument), argument.as_ref().to_string_lossy());
        if let Some(builtin) = builtin::find(&word) {
            let file = File::new(&format!("{}.yaml", builtin.name), builtin.text);
            reader.inputs.push(Input {
                file,
                found: false,
                path: None,
            });
        } else if path.is_dir() {
            reader.folder(path, &mut Vec::new())?;
        } else if word == "-" || word.contains(['/', '.']) || path.symlink_metadata().is_ok() {
            reader.file(path, false)?;
        } else {
            let guess = unknown(
                "scenario",
                &word,
                builtin::all().map(|builtin| builtin.name),
            );
            return Err(Error::new(format!(
                "{guess} (no file has that name either; see `volsim list`)"
            )));
        }
    }
    Ok(reader.inputs)
}

struct Reader {
    inputs: Vec<Input>,
    seen: BTreeSet<PathBuf>,
    room: usize,
}

impl Reader {
    fn file(&mut self, path: &Path, found: bool) -> Result<()> {
        if self
            .seen
            .insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
        {
            let file = File::read(path, self.room)?;
            self.room = self.room.saturating_sub(file.text.len());
            self.inputs.push(Input {
                file,
                found,
                path: Some(path.to_owned()),
            });
        }
        Ok(())
    }

    /// Reads the YAML and JSON files at any depth, except hidden ones.
    fn folder(&mut self, path: &Path, ancestors: &mut Vec<PathBuf>) -> Result<()> {
        let fail =
            |problem: &dyn std::fmt::Display| Error::new(format!("{}: {problem}", path.display()));
        let unreadable = |error| fail(&format!("{error}; give a readable folder"));
        let real = path.canonicalize().map_err(unreadable)?;
        if ancestors.contains(&real) {
            return Err(fail(
                &"this symlink makes a loop of folders; remove it, or name the files",
            ));
        }
        if !self.seen.insert(real.clone()) {
            return Ok(());
        }
        let entries = path
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(unreadable)?;
        entries.retain(|entry| {
            !entry
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        });
        entries.sort();
        ancestors.push(real);
        for entry in entries {
            let extension = entry.extension().unwrap_or_default().to_ascii_lowercase();
            // Opening a named pipe would wait for ever. A broken link is read, to report it.
            let is_special = entry.metadata().is_ok_and(|about| !about.is_file());
            if entry.is_dir() {
                self.folder(&entry, ancestors)?;
            } else if ["yaml", "yml", "json"]
                .iter()
                .any(|known| extension == *known)
                && !is_special
            {
                self.file(&entry, true)?;
            }
            if self.seen.len() > FILES_MAX {
                return Err(fail(&format!(
                    "over the limit of {FILES_MAX} files; give a smaller folder"
                )));
            }
        }
        ancestors.pop();
        Ok(())
    }
}
