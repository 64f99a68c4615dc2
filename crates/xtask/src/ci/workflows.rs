//! Lints the GitHub workflows, and the shell scripts in them.

use anyhow::{Result, ensure};

use crate::{paths, process, tools};

pub fn check() -> Result<()> {
    let workflows = paths::files(&paths::root().join(".github/workflows"), "yml")?;
    ensure!(!workflows.is_empty(), "there is no workflow");
    // By itself, actionlint would pass the scripts if it found no shellcheck.
    let shellcheck = tools::command("shellcheck")?;
    let mut actionlint = tools::command("actionlint")?;
    actionlint.arg("-shellcheck").arg(shellcheck.get_program());
    process::run(actionlint.args(workflows))
}
