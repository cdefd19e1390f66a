//! The real harnesses. `docs/reference/harnesses.md` gives the result.

mod agent;
mod cases;
mod codex;
mod opencode;
mod pi;
mod table;
