//! What the real Claude Code, Codex and Pi send to a model.

mod delivery;
mod own_instructions;
mod pi;
mod project_files;
