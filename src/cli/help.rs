//! `plimsoll schema` and `plimsoll completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::console::Console;
use super::{Cli, Status};
use crate::output::schema;

pub fn schema(name: schema::Name, console: &Console) -> Result<Status> {
    console.print(name.text())?;
    Ok(Status::Fine)
}

pub fn completions(shell: Shell, console: &Console) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "plimsoll", &mut script);
    console.print(script)?;
    Ok(Status::Fine)
}
