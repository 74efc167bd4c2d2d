//! The boot class path, and what `--boot` may name for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::api_versions::ApiVersions;
use super::{ClassPathEntry, device, listing, walk};
use crate::Error;
use crate::classfile::{Definer, JavaRelease, jimage};
use crate::input::{Input, read_file};
use crate::java::Descriptor;

/// Every Android release has it, and no JDK.
const ANDROID_MARK: Descriptor<'_> = Descriptor::of("Landroid/os/Build;");

/// Where the boot loader finds its classes.
#[derive(Clone, Default)]
pub enum BootClassPath {
    /// The embedded [`table`](super::table).
    #[default]
    Table,
    /// A device's jars, in search order.
    DexFiles(Vec<Arc<Input>>),
    /// An SDK's `android.jar`, or a JDK's class library.
    ClassFiles(Vec<Arc<ClassPathEntry>>),
}

impl BootClassPath {
    /// Each path is a dex file, a jar, a folder pulled from a device, an SDK platform or a JDK home.
    pub fn open(paths: &[PathBuf]) -> Result<Self, Error> {
        let files = paths.iter().map(|path| expand(path)).collect::<Result<Vec<_>, _>>()?.concat();
        let opened: Vec<_> = files.par_iter().map(|file| BootFile::open(file)).collect();
        let (mut dex, mut classes, mut stripped) = (Vec::new(), Vec::new(), Vec::new());
        for file in opened {
            match file? {
                BootFile::Dex(input) => dex.push(input),
                BootFile::Classes(entry) => classes.push(entry),
                BootFile::Stripped(path) => stripped.push(path),
            }
        }
        match (&dex[..], &classes[..], &stripped[..]) {
            ([], [], []) => Ok(Self::Table),
            (_, _, [first, others @ ..]) => Err(stripped_jars(first, others.len())),
            ([dex, ..], [classes, ..], []) => Err(Error::Usage(format!(
                "a boot class path is either dex or class files, but {} has dex and {} has class files",
                dex.path(),
                classes.input().path()
            ))),
            (_, [], []) => Ok(Self::DexFiles(dex)),
            ([], [first, ..], []) if find(&classes, Descriptor::OBJECT).is_none() => Err(Error::invalid(
                first.input().path(),
                "it has no java.lang.Object, so it is not a whole boot class path. Name an android.jar or a JDK before it",
            )),
            ([], _, []) => Ok(Self::ClassFiles(classes)),
        }
    }

    /// Whether it is a desktop JVM's.
    pub fn is_jdk(&self) -> bool {
        matches!(self, Self::ClassFiles(entries) if find(entries, ANDROID_MARK).is_none())
    }

    /// The release of the JVM: this JDK's, or else the newest.
    pub fn java_release(&self) -> JavaRelease {
        let object = match self {
            Self::ClassFiles(entries) if self.is_jdk() => find(entries, Descriptor::OBJECT),
            _ => None,
        };
        let bytes = object.and_then(|(entry, index)| entry.read(index).ok());
        bytes.and_then(|bytes| JavaRelease::of_class_file(&bytes)).unwrap_or(JavaRelease::NEWEST)
    }
}

fn find<'a>(entries: &'a [Arc<ClassPathEntry>], class: Descriptor<'_>) -> Option<(&'a ClassPathEntry, u32)> {
    entries.iter().find_map(|entry| Some((&**entry, entry.find(class)?)))
}

fn stripped_jars(first: &str, others: usize) -> Error {
    let subject = if others == 0 { "it has".into() } else { format!("it and {others} more boot jars have") };
    Error::invalid(
        first,
        format!(
            "{subject} no classes.dex and no class files. Many devices up to Android 9 keep that code only in .odex, \
             .oat or .vdex files: restore it (baksmali deodex, vdexExtractor), or leave out --boot to use the \
             built-in table"
        ),
    )
}

/// The files that one path of `--boot` stands for.
fn expand(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() || path.join("java/lang/Object.class").is_file() {
        return Ok(vec![path.into()]);
    }
    if path.join("android.jar").is_file() {
        return Ok(vec![path.join("android.jar")]);
    }
    // A macOS bundle keeps the JDK's home inside it.
    for home in [path.into(), path.join("Contents/Home")] {
        if let Some(files) = jdk_files(&home)? {
            return Ok(files);
        }
    }
    device::boot_jars(path)
}

fn jdk_files(home: &Path) -> Result<Option<Vec<PathBuf>>, Error> {
    if let Some(jmods) =
        [home.join("jmods"), home.into()].iter().find(|jmods| jmods.join("java.base.jmod").is_file())
    {
        let names = walk::files(jmods)?
            .into_iter()
            .filter(|name| name.ends_with(".jmod") && listing::is_default_module(name));
        return Ok(Some(names.map(|name| jmods.join(name)).collect()));
    }
    if let Some(lib) =
        [home.join("jre/lib"), home.join("lib")].iter().find(|lib| lib.join("rt.jar").is_file())
    {
        let jars = ["rt.jar", "jsse.jar", "jce.jar", "charsets.jar", "jfr.jar"].map(|jar| lib.join(jar));
        return Ok(Some(jars.into_iter().filter(|jar| jar.is_file()).collect()));
    }
    let image = home.join("lib/modules");
    Ok(image.is_file().then(|| vec![image]))
}

enum BootFile {
    Dex(Arc<Input>),
    Classes(Arc<ClassPathEntry>),
    /// The path of a jar without code.
    Stripped(String),
}

impl BootFile {
    fn open(file: &Path) -> Result<Self, Error> {
        let input = Input::open(&file.display().to_string(), file)?;
        let starts_with = |magic: &[u8]| input.bytes().is_some_and(|bytes| bytes.starts_with(magic));
        if starts_with(b"dex\n")
            || input.archive().is_some_and(|archive| archive.get("classes.dex").is_some())
        {
            return Ok(Self::Dex(input));
        }
        if input.archive().is_none() && input.bytes().is_some_and(|bytes| !jimage::is_image(bytes)) {
            return Err(Error::invalid(
                input.path(),
                "it is no dex file, jar or jmod, so it cannot be on the boot class path",
            ));
        }
        let is_module = starts_with(listing::JMOD_MAGIC);
        let entry = ClassPathEntry::new(input, Definer::Boot)?;
        // Some of a JDK's modules only group others.
        if entry.len() == 0 && !is_module {
            return Ok(Self::Stripped(entry.input().path().into()));
        }
        let versions = if entry.find(ANDROID_MARK).is_some() { api_versions(file)? } else { None };
        Ok(Self::Classes(Arc::new(entry.dated(versions))))
    }
}

/// The `api-versions.xml` that an SDK keeps with its `android.jar`.
fn api_versions(jar: &Path) -> Result<Option<ApiVersions>, Error> {
    let places = ["api-versions.xml", "data/api-versions.xml"].map(|place| jar.with_file_name(place));
    let Some(file) = places.iter().find(|file| file.is_file()) else { return Ok(None) };
    let path = file.display().to_string();
    ApiVersions::parse(&read_file(&path, file)?).map(Some).map_err(|reason| Error::invalid(path, reason))
}
