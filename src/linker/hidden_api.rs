//! The hidden-API flags that a device's boot jars carry for each member. A denied member looks absent.

use super::{ClassId, DexCache, Field, Method};
use crate::loader::LoaderId;
use crate::platform::{Levels, linking};

impl DexCache<'_, '_> {
    #[inline]
    pub(super) fn may_use_field(self, field: Field, levels: &mut Levels) -> bool {
        !self.is_restricted(field.class) || !self.denies(self.api_list(field.class, field.position), levels)
    }

    /// `FindResolvedMethod`. `named` is the class through which the method was found.
    #[inline]
    pub(super) fn may_use_method(self, named: ClassId, method: Method, levels: &mut Levels) -> bool {
        !self.is_restricted(method.class)
            || !self.denies(self.method_api_list(method), levels)
            || self.implements_sdk_method(named, method, levels)
                && levels.observe(self.linker.api, linking::SDK_INTERFACE_OPENS_HIDDEN_METHOD)
    }

    /// Whether the class has flags, and they bind this dex file's code.
    #[inline]
    fn is_restricted(self, class: ClassId) -> bool {
        let class = self.linker.class(class);
        class.loader == LoaderId::BOOT && self.loader != LoaderId::BOOT && class.class_def().is_some()
    }

    fn denies(self, api_list: u32, levels: &mut Levels) -> bool {
        self.linker.targets(linking::denied_targets(api_list), levels)
            && levels.observe(self.linker.api, linking::HIDDEN_API)
    }

    /// `FindAccessibleInterfaceMethod`.
    fn implements_sdk_method(self, named: ClassId, method: Method, levels: &mut Levels) -> bool {
        let interfaces = self.linker.class(named).interfaces.iter();
        let mut declared =
            interfaces.filter_map(|&interface| self.linker.redeclared(interface, method, levels));
        !method.flags.is_direct()
            && declared.any(|it| !it.flags.is_direct() && self.method_api_list(it) == linking::SDK_API_LIST)
    }

    /// A class's flags are those of its fields, then those of its methods.
    fn method_api_list(self, method: Method) -> u32 {
        self.api_list(method.class, self.linker.fields(method.class).count() as u32 + method.position)
    }

    fn api_list(self, class: ClassId, position: u32) -> u32 {
        let flags = self.linker.class(class).class_def().and_then(|class_def| class_def.hiddenapi_flags());
        flags
            .and_then(|mut flags| flags.nth(position as usize))
            .map_or(linking::SDK_API_LIST, linking::api_list)
    }
}
