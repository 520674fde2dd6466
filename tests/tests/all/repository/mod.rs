//! The repository's own shape: its layers, the size of its folders and the links of its manual.

mod files;
mod folders;
mod imports;
mod layers;
mod links;
