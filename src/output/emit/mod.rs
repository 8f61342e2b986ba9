//! What `build` writes, and how it gets to the disk.

mod losses;
mod manifests;
mod out_folder;

pub use losses::losses;
pub use manifests::manifests;
pub use out_folder::OutFolder;
