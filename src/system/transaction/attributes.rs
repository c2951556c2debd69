//! Reads and copies a file's mode, owner and extended attributes.

use std::fs::{File, Permissions};
use std::io;
use std::path::Path;

#[derive(Clone)]
pub(super) struct Attributes {
    permissions: Permissions,
    /// The user and the group.
    #[cfg(unix)]
    owner: (u32, u32),
    #[cfg(unix)]
    extended: Vec<(std::ffi::OsString, Vec<u8>)>,
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    use xattr::FileExt;

    use super::*;

    impl Attributes {
        pub fn read(path: &Path) -> io::Result<Self> {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            let mut extended = Vec::new();
            for name in unless_refused(file.list_xattr())?.into_iter().flatten() {
                if let Some(value) = unless_refused(file.get_xattr(&name))?.flatten() {
                    extended.push((name, value));
                }
            }
            Ok(Self { permissions: metadata.permissions(), owner: (metadata.uid(), metadata.gid()), extended })
        }

        /// Takes from the group and from others the rights that they lack on `other`.
        pub fn restrict_to(&mut self, other: &Self) {
            self.permissions.set_mode(self.permissions.mode() & (other.permissions.mode() | !0o066));
        }

        pub fn apply(&self, file: &File) -> io::Result<()> {
            // Only root may give a file away, but anyone may give it to a group that they are in.
            let (user, group) = self.owner;
            let _ = fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group)));
            // A new file takes an access list from its folder, which the original may not have.
            let _ = file.remove_xattr("system.posix_acl_access");
            for (name, value) in &self.extended {
                unless_refused(file.set_xattr(name, value))?;
            }
            file.set_permissions(self.permissions.clone())
        }
    }
}

#[cfg(not(unix))]
impl Attributes {
    pub fn read(path: &Path) -> io::Result<Self> {
        path.metadata().map(|metadata| Self { permissions: metadata.permissions() })
    }

    pub fn restrict_to(&mut self, _: &Self) {}

    pub fn apply(&self, file: &File) -> io::Result<()> {
        file.set_permissions(self.permissions.clone())
    }
}

/// Returns none where the system forbids or lacks an operation, which is no reason to fail.
pub(super) fn unless_refused<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match outcome {
        #[cfg(unix)]
        Err(error) if rustix::io::Errno::from_io_error(&error) == Some(rustix::io::Errno::NOTSUP) => Ok(None),
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(None),
        outcome => outcome.map(Some),
    }
}
