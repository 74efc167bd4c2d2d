//! One entry of a JVM's class path.

use std::sync::Arc;

use super::Outline;
use crate::Error;
use crate::classfile::ClassFileError;
use crate::input::Input;
use crate::java::Descriptor;

/// A jar, jmod or directory of `.class` files, each parsed when first asked for.
pub struct ClassPathEntry {
    input: Arc<Input>,
}

impl ClassPathEntry {
    pub fn open(input: Arc<Input>) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self { input }))
    }

    pub fn len(&self) -> u32 {
        todo!()
    }

    pub fn find(&self, _descriptor: Descriptor<'_>) -> Option<u32> {
        todo!()
    }

    pub fn descriptor(&self, _index: u32) -> Descriptor<'_> {
        todo!()
    }

    pub fn input(&self) -> &Arc<Input> {
        &self.input
    }

    pub fn entry_name(&self, _index: u32) -> String {
        todo!()
    }

    pub fn class(&self, _index: u32) -> Result<Outline<'_>, &ClassFileError> {
        todo!()
    }
}
