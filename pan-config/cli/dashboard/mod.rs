//! `pan dashboard`.

#[derive(clap::Args)]
pub struct Dashboard {}

impl Dashboard {
    pub fn run(self, _: &crate::app::App) -> anyhow::Result<()> {
        anyhow::bail!("the dashboard is not built yet")
    }
}
