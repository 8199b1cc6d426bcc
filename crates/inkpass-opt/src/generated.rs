//! The manual page and the shells' completions, from the flags.

use clap::{Command, ValueEnum};
use clap_complete::Shell;
use inkpass::{Error, Result};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Generated {
    Man,
    Bash,
    Zsh,
    Fish,
}

impl Generated {
    pub(crate) fn text(self, mut command: Command) -> Result<String> {
        let (name, mut bytes) = (command.get_name().to_owned(), Vec::new());
        match self {
            Self::Man => clap_mangen::Man::new(command).render(&mut bytes).map_err(Error::new)?,
            Self::Bash => clap_complete::generate(Shell::Bash, &mut command, name, &mut bytes),
            Self::Zsh => clap_complete::generate(Shell::Zsh, &mut command, name, &mut bytes),
            Self::Fish => clap_complete::generate(Shell::Fish, &mut command, name, &mut bytes),
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
