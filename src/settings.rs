//! The environment variables. Values ignore letter case and surrounding spaces, and an empty one
//! counts as unset.

use std::path::PathBuf;

use crate::log::log;

/// A variable holds something that it does not take.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{variable} is '{value}', but it takes one of: {choices}")]
pub struct BadSetting {
    variable: &'static str,
    value: String,
    choices: String,
}

/// The choice that `variable` names, if it is set.
pub fn choice<T: Copy>(
    variable: &'static str,
    choices: &[(&str, T)],
) -> Result<Option<T>, BadSetting> {
    let value = std::env::var_os(variable).unwrap_or_default();
    let value = value.to_string_lossy();
    let value = value.trim();
    if value.is_empty() {
        return Ok(None);
    }
    match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)) {
        Some(&(_, chosen)) => Ok(Some(chosen)),
        None => {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            Err(BadSetting { variable, value: value.to_owned(), choices: names.join(", ") })
        }
    }
}

/// The choice that `variable` names, or else the first. A bad value gets a message.
pub fn choice_or_first<T: Copy>(variable: &'static str, choices: &[(&str, T)]) -> T {
    let named = choice(variable, choices).inspect_err(|bad| log!(Errors, "{bad}"));
    named.ok().flatten().unwrap_or(choices[0].1)
}

/// The path that `variable` holds, if it is set. A path keeps its letter case.
pub fn path(variable: &str) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    let value = std::env::var_os(variable)?;
    let trimmed = value.as_bytes().trim_ascii();
    (!trimmed.is_empty()).then(|| std::ffi::OsStr::from_bytes(trimmed).into())
}
