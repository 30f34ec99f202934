//! The images and PDFs that a template attaches, and the API's limits on them.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use imagesize::ImageType;
use serde_json::{Value, json};

use super::conversation::Attachment;
use super::folder::{self, TemplateFolder};
use crate::context::Vars;
use crate::error::Problem;
use crate::system::file::{self, MIB, size};
use crate::text;

/// The API counts both of these in base64, which has four bytes for every three.
pub(super) const REQUEST_LIMIT: usize = 128 * MIB;
const IMAGE_LIMIT: usize = 10 * MIB;
const MAX_PIXELS: usize = 8000;
const PDF: &str = "application/pdf";

/// Where attachments may come from.
pub(super) struct Sources<'a> {
    pub(super) folder: &'a TemplateFolder,
    pub(super) vars: minijinja::Value,
    /// Those of `vars` that the user gave. A template's defaults may not lead out of its project.
    pub(super) given: &'a Vars,
}

impl Sources<'_> {
    pub(super) fn is_given(&self, file: &Attachment) -> bool {
        let mut given = self.given.all().into_keys().flat_map(|name| self.vars.get_attr(name));
        given.any(|value| holds(&value, &file.name))
    }

    /// The file's content block.
    pub(super) fn read(&self, file: &Attachment) -> Result<Value> {
        let (path, name) = (self.find(file)?, text::cited(&file.name));
        let too_large = |limit| {
            let message = format!("{name} is over the API's limit of {} in base64", size(limit));
            Problem::new(message, "compress it, scale it down or split it")
        };
        let bytes = File::open(path)
            .and_then(|file| file::read_at_most(file, REQUEST_LIMIT / 4 * 3))
            .with_context(|| {
                Problem::new(format!("cannot read {name}"), "check that you may read this file")
            })?
            .ok_or_else(|| too_large(REQUEST_LIMIT))?;
        let Some((media_type, side)) = identify(&bytes) else {
            let message = format!("{name} is not a PNG, JPEG, GIF, WebP or PDF file");
            bail!(Problem::new(message, "convert it, or give text with `--var-file`"));
        };
        if media_type != PDF && bytes.len() > IMAGE_LIMIT / 4 * 3 {
            bail!(too_large(IMAGE_LIMIT));
        }
        if side > MAX_PIXELS {
            let message =
                format!("{name} has a side of {side} pixels, and the API takes {MAX_PIXELS}");
            bail!(Problem::new(message, "scale it down, or cut it into several"));
        }
        let kind = if media_type == PDF { "document" } else { "image" };
        let mut block =
            json!({"type": kind, "source": {"type": "base64", "media_type": media_type}});
        block["source"]["data"] = BASE64_STANDARD.encode(bytes).into();
        Ok(block)
    }

    pub(super) fn find(&self, file: &Attachment) -> Result<PathBuf> {
        let (name, given) = (text::cited(&file.name), Path::new(&file.name));
        let in_project = self.folder.find(&folder::join(&file.name, &file.caller));
        let is_given = self.is_given(file);
        match in_project {
            Ok(Some(own)) if is_given && given.exists() => {
                if file::real_path(&own) != file::real_path(given) {
                    let message = format!("{name} is both here and beside the template");
                    bail!(Problem::new(message, "give the variable an absolute path"));
                }
                Ok(own)
            }
            _ if is_given && (given.exists() || given.has_root()) => Ok(given.to_owned()),
            in_project => in_project?.with_context(|| {
                let hint = "name one from the template's folder, or give its path with `--var`";
                Problem::new(format!("there is no file {name}"), hint)
            }),
        }
    }
}

fn holds(value: &minijinja::Value, text: &str) -> bool {
    match value.as_object().and_then(|object| object.try_iter_pairs()) {
        Some(mut items) => items.any(|(_, item)| holds(&item, text)),
        None => value.as_str() == Some(text),
    }
}

/// The media type, with an image's longer side.
fn identify(bytes: &[u8]) -> Option<(&'static str, usize)> {
    let media_type = match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => "image/png",
        Ok(ImageType::Gif) => "image/gif",
        Ok(ImageType::Jpeg) => return Some(("image/jpeg", jpeg_side(bytes)?)),
        Ok(ImageType::Webp) => "image/webp",
        _ => return bytes.starts_with(b"%PDF-").then_some((PDF, 0)),
    };
    let size = imagesize::blob_size(bytes).ok()?;
    Some((media_type, size.width.max(size.height)))
}

/// The sides are in the segment that starts a frame. JPEG allows padding between segments, at which
/// imagesize gives up.
fn jpeg_side(bytes: &[u8]) -> Option<usize> {
    let number =
        |at: usize| Some(usize::from(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)));
    let mut at = 2;
    loop {
        at += match number(at)? {
            0xffc0..=0xffc3 | 0xffc5..=0xffc7 | 0xffc9..=0xffcb | 0xffcd..=0xffcf => break,
            0xffc4..=0xfffe => 2 + number(at + 2)?,
            _ => 1,
        };
    }
    Some(number(at + 5)?.max(number(at + 7)?))
}
