//! The grammar and help of `inlay set-image`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::Options;
use crate::cli::select::SelectArgs;

#[derive(Args)]
#[command(
    override_usage = "inlay set-image [OPTIONS] [NAME=]IMAGE[,...] [PATH]...
       inlay set-image [OPTIONS] --from <FOLDER> [PATH]...",
    after_help = "Examples:
  inlay set-image shop/web:1.5 deploy/
  inlay set-image shop/web=registry.example/web:1.5,shop/jobs:7 deploy/
  inlay set-image shop/web:1.5 live/kustomization.yaml    adds an entry if it has none
  inlay set-image --from staging/ live/"
)]
pub(in crate::cli) struct SetImage {
    /// NAME:TAG, NAME@DIGEST or OLD=NEW[:TAG], with commas between images. A name counts as a whole
    #[arg(value_name = "IMAGES", required_unless_present = "from")]
    pub first: Option<PathBuf>,
    /// Takes the tags and digests that this folder or file has, in place of IMAGES
    #[arg(long, value_name = "FOLDER")]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub select_args: SelectArgs,
}
