use inkpass::{Registry, Result};

pub fn register(_: &mut Registry) -> Result<()> {
    Ok(())
}
