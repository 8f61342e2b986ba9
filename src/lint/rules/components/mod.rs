//! The settings of Prow's components in `config.yaml`, apart from Tide's and the branch protector's.

pub mod cluster_field;
pub mod controllers;
pub mod deck;
pub mod gangway;
pub mod general;
pub mod gerrit;
pub mod slack;
