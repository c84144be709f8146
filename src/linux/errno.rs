//! Why a call failed.

use std::fmt;

macro_rules! errnos {
    ($($(#[$doc:meta])* $variant:ident = $code:literal, $text:literal;)*) => {
        /// The error of a system call. It prints as Go's `syscall` package prints it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Errno {
            $($(#[$doc])* $variant,)*
        }

        impl Errno {
            /// The C name, such as `EBUSY`.
            pub fn code(self) -> &'static str {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            /// The error with this C name.
            pub fn from_code(code: &str) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for Errno {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $text,)*
                })
            }
        }
    };
}

errnos! {
    NoEntry = "ENOENT", "no such file or directory";
    Exists = "EEXIST", "file exists";
    NotDirectory = "ENOTDIR", "not a directory";
    IsDirectory = "EISDIR", "is a directory";
    NotEmpty = "ENOTEMPTY", "directory not empty";
    Busy = "EBUSY", "device or resource busy";
    Invalid = "EINVAL", "invalid argument";
    Loop = "ELOOP", "too many levels of symbolic links";
    CrossDevice = "EXDEV", "invalid cross-device link";
    NoSpace = "ENOSPC", "no space left on device";
    ReadOnly = "EROFS", "read-only file system";
    BadHandle = "EBADF", "bad file descriptor";
    Io = "EIO", "input/output error";
    Stale = "ESTALE", "stale file handle";
    NotConnected = "ENOTCONN", "transport endpoint is not connected";
    Denied = "EACCES", "permission denied";
    /// No kernel returns this: the call would hang on a hung filesystem. It has changed nothing.
    Blocked = "BLOCKED", "blocked on a hung filesystem";
}

impl std::error::Error for Errno {}
