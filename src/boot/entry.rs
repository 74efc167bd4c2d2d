//! One entry of a JVM's class path, or of a boot class path made of class files.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::Outline;
use super::api_versions::ApiVersions;
use super::listing::{self, Listing};
use super::parsed::ParsedClass;
use crate::Error;
use crate::classfile::{ClassFile, ClassFileError, Definer, JavaRelease};
use crate::input::{self, Input};
use crate::java::Descriptor;

/// Boxed, because most classes of a JDK are never asked for.
type LazyClass = OnceLock<Box<Result<ParsedClass, ClassFileError>>>;

/// A jar, jmod, runtime image or directory of `.class` files, each parsed when first asked for.
pub struct ClassPathEntry {
    input: Arc<Input>,
    listing: Listing,
    classes: Box<[LazyClass]>,
    definer: Definer,
    versions: Option<ApiVersions>,
}

impl ClassPathEntry {
    /// The JVM's release decides which class files are too new, and what a multi-release jar holds.
    pub fn open_for(input: Arc<Input>, jvm: JavaRelease) -> Result<Arc<Self>, Error> {
        Self::new(input, Definer::Jvm(jvm)).map(Arc::new)
    }

    pub(super) fn new(input: Arc<Input>, definer: Definer) -> Result<Self, Error> {
        let listing = listing::list(&input, definer)?;
        let classes = listing.keys().map(|_| OnceLock::new()).collect();
        Ok(Self { input, listing, classes, definer, versions: None })
    }

    /// Gives its classes the levels that an SDK records.
    pub(super) fn dated(self, versions: Option<ApiVersions>) -> Self {
        Self { versions, ..self }
    }

    /// The number of class files.
    pub fn len(&self) -> u32 {
        self.listing.len() as u32
    }

    /// The file at the path where a JVM would look for this class.
    pub fn find(&self, descriptor: Descriptor<'_>) -> Option<u32> {
        self.listing.get_index_of(descriptor.0).map(|index| index as u32)
    }

    /// The class that the file's path names.
    pub fn descriptor(&self, index: u32) -> Descriptor<'_> {
        Descriptor(self.listing.get_index(index as usize).expect("an index below len").0)
    }

    pub fn input(&self) -> &Arc<Input> {
        &self.input
    }

    /// The file's path in the jar or directory.
    pub fn entry_name(&self, index: u32) -> &str {
        &self.listing[index as usize].name
    }

    pub fn class(&self, index: u32) -> Result<Outline<'_>, &ClassFileError> {
        self.classes[index as usize]
            .get_or_init(|| Box::new(self.parse(index)))
            .as_ref()
            .as_ref()
            .map(Outline::from)
    }

    fn parse(&self, index: u32) -> Result<ParsedClass, ClassFileError> {
        let bytes = self.read(index).map_err(|error| match error {
            Error::Limit(text) => ClassFileError::Limit(text),
            error => ClassFileError::Unreadable(error.to_string()),
        })?;
        let descriptor = self.descriptor(index);
        let mut class = ParsedClass::new(descriptor, ClassFile::parse(&bytes, descriptor, self.definer)?);
        if let Some(versions) = &self.versions {
            class.date(versions, |parent| self.find(parent).is_some());
        }
        Ok(class)
    }

    pub(super) fn read(&self, index: u32) -> Result<Bytes, Error> {
        let location = &self.listing[index as usize];
        if let Some(directory) = self.input.directory() {
            let path = format!("{}/{}", self.input.path(), location.name);
            return input::read_file(&path, &directory.join(&location.name));
        }
        if let (Some(image), Some(contents)) = (self.input.bytes(), &location.contents) {
            return Ok(image.slice(contents.clone()));
        }
        let archive = self.input.archive().expect("the listing came from the archive");
        archive.read(archive.get(&location.name).expect("the archive listed this entry"))
    }
}
