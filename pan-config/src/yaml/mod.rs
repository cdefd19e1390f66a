//! YAML as people write it: read with every scalar's text as typed, edited in place.

mod edit;
mod emit;
mod node;
mod read;
mod shape;
mod splice;

pub use edit::{Edit, Literal, Refused};
pub use emit::{flow, key};
pub use node::{Invalid, Map, Node, Value};
pub use read::{parse, try_parse};
pub use shape::Shape;
