//! Reads a manifest as the package parser does.

use super::attr::{self, Attr};
use super::model::Fault;
use super::xml::children;
use super::{
    Component, ComponentKind, Document, Element, LibraryKind, Manifest, MetaData, ResourceTable, UsesLibrary,
    Value, XmlError,
};
use crate::limits::app::XML_TEXT_BYTES;
use crate::platform::{Api, Levels, install};

const MALFORMED: &str = "INSTALL_PARSE_FAILED_MANIFEST_MALFORMED";

/// The value of `android:pageSizeCompat="enabled"`.
const PAGE_SIZE_COMPAT_ENABLED: u32 = 32;

impl Manifest {
    /// `resources` is called only if an attribute that matters refers to a resource.
    pub fn parse<'a>(
        document: &Document,
        resources: &'a dyn Fn() -> Option<&'a ResourceTable>,
    ) -> Result<Self, XmlError> {
        let root = document.elements.first().filter(|root| &*root.name == "manifest");
        let root = root.ok_or(XmlError::Malformed("its root is not <manifest>"))?;
        let mut parser = Parser {
            manifest: Self { min_sdk: 1, target_sdk: 1, ..Self::default() },
            resources,
            text_bytes: 0,
        };
        parser.root(root);
        let mut applications = 0;
        for tree in children(&document.elements) {
            match &*tree[0].name {
                "application" => {
                    applications += 1;
                    if applications == 1 {
                        parser.application(tree);
                    }
                }
                "uses-sdk" => parser.uses_sdk(&tree[0]),
                "instrumentation" => parser.component(ComponentKind::Instrumentation, tree, Levels::ALL),
                "uses-split" => {
                    let name = parser.text(&tree[0], attr::NAME);
                    parser.manifest.uses_splits.extend(name);
                }
                _ => {}
            }
        }
        if parser.text_bytes > XML_TEXT_BYTES { Err(XmlError::TooLarge) } else { Ok(parser.manifest) }
    }

    /// Stands in for a manifest that cannot be read: the installer refuses it, and its code is kept.
    pub fn unreadable(reason: &str) -> Self {
        let text = format!("AndroidManifest.xml cannot be read: {reason}");
        Self {
            min_sdk: 1,
            target_sdk: Api::NEWEST.level(),
            has_code: Levels::ALL,
            extract_native_libs: Levels::ALL,
            faults: vec![Fault {
                levels: Levels::ALL,
                code: "INSTALL_PARSE_FAILED_UNEXPECTED_EXCEPTION",
                text,
            }],
            ..Self::default()
        }
    }

    /// The class that a name in the manifest stands for: `.A` and `A` are in its package.
    pub fn expand(&self, name: &str) -> String {
        match name.find('.') {
            Some(0) => format!("{}{name}", self.package),
            None => format!("{}.{name}", self.package),
            Some(_) => name.to_owned(),
        }
    }
}

struct Parser<'a> {
    manifest: Manifest,
    resources: &'a dyn Fn() -> Option<&'a ResourceTable>,
    /// How much text may have been copied: many attributes can share one long string.
    text_bytes: usize,
}

impl Parser<'_> {
    fn root(&mut self, root: &Element) {
        let plain = |name| root.plain(name)?.text().filter(|text| !text.is_empty()).map(str::to_owned);
        self.manifest.package = plain("package").unwrap_or_default();
        self.manifest.split = plain("split");
        self.manifest.config_for_split = plain("configForSplit");
        if self.manifest.package.is_empty() {
            self.fault(
                Levels::ALL,
                "INSTALL_PARSE_FAILED_BAD_PACKAGE_NAME",
                "<manifest> has no package".into(),
            );
        }
        self.manifest.version_code = self.integer(root, attr::VERSION_CODE).unwrap_or(0);
        self.manifest.is_feature_split = self.is_set(root, attr::IS_FEATURE_SPLIT);
        self.manifest.isolated_splits = self.is_set(root, attr::ISOLATED_SPLITS);
        self.manifest.is_split_required = self.is_set(root, attr::IS_SPLIT_REQUIRED);
        self.manifest.required_split_types = self.list(root, attr::REQUIRED_SPLIT_TYPES);
        self.manifest.split_types = self.list(root, attr::SPLIT_TYPES);
    }

    fn uses_sdk(&mut self, element: &Element) {
        self.manifest.min_sdk = self.sdk(element, attr::MIN_SDK_VERSION).unwrap_or(1);
        self.manifest.target_sdk =
            self.sdk(element, attr::TARGET_SDK_VERSION).unwrap_or(self.manifest.min_sdk);
    }

    fn sdk(&mut self, element: &Element, attr: Attr) -> Option<u32> {
        match self.value(element, attr, Api::NEWEST)? {
            Value::Integer(level) => Some(level),
            Value::Text(codename) => {
                let text =
                    format!("Requires development platform {codename} but this is a release platform.");
                self.fault(Levels::ALL, "INSTALL_FAILED_OLDER_SDK", text);
                Some(Api::NEWEST.level())
            }
            _ => None,
        }
    }

    fn application(&mut self, tree: &[Element]) {
        let application = &tree[0];
        self.manifest.has_code = self.flag(application, attr::HAS_CODE, true);
        self.manifest.class_loader = self.text(application, attr::CLASS_LOADER);
        self.manifest.debuggable = self.is_set(application, attr::DEBUGGABLE);
        self.manifest.extract_native_libs = self.flag(application, attr::EXTRACT_NATIVE_LIBS, true);
        self.manifest.multi_arch = self.is_set(application, attr::MULTI_ARCH);
        self.manifest.use_32bit_abi = self.is_set(application, attr::USE_32BIT_ABI);
        self.manifest.page_size_compat =
            self.integer(application, attr::PAGE_SIZE_COMPAT).map(|mode| mode == PAGE_SIZE_COMPAT_ENABLED);
        self.manifest.meta_data = self.meta_data(tree);
        let enabled = self.flag(application, attr::ENABLED, true);
        if self.manifest.split.is_none() {
            self.application_classes(application, enabled);
        }
        for child in children(tree) {
            match &*child[0].name {
                "activity" => self.component(ComponentKind::Activity, child, enabled),
                "activity-alias" => self.component(ComponentKind::ActivityAlias, child, enabled),
                "service" => self.component(ComponentKind::Service, child, enabled),
                "receiver" => self.component(ComponentKind::Receiver, child, enabled),
                "provider" => self.component(ComponentKind::Provider, child, enabled),
                "uses-library" => self.library(LibraryKind::Java, &child[0]),
                "uses-static-library" => self.library(LibraryKind::Static, &child[0]),
                "uses-native-library" => self.library(LibraryKind::Native, &child[0]),
                _ => {}
            }
        }
    }

    fn application_classes(&mut self, application: &Element, enabled: Levels) {
        let backs_up = self.flag(application, attr::ALLOW_BACKUP, true);
        for (kind, attr, used) in [
            (ComponentKind::Application, attr::NAME, Levels::ALL),
            (ComponentKind::AppComponentFactory, attr::APP_COMPONENT_FACTORY, install::APP_COMPONENT_FACTORY),
            (ComponentKind::BackupAgent, attr::BACKUP_AGENT, backs_up),
        ] {
            if let Some(name) = self.class_name(application, attr) {
                self.manifest.components.push(Component::new(kind, name, enabled & used, application));
            }
        }
    }

    fn component(&mut self, kind: ComponentKind, tree: &[Element], app_enabled: Levels) {
        let element = &tree[0];
        if element.android_name().is_none() {
            self.fault(Levels::ALL, MALFORMED, format!("<{kind}> does not specify android:name"));
        }
        let Some(name) = self.class_name(element, attr::NAME) else { return };
        let enabled = app_enabled & self.flag(element, attr::ENABLED, true);
        let mut component = Component::new(kind, name, enabled, element);
        if kind == ComponentKind::ActivityAlias {
            let Some(target) = self.class_name(element, attr::TARGET_ACTIVITY) else { return };
            component.class = target;
        }
        component.split_name = self.text(element, attr::SPLIT_NAME);
        component.target_package = self.text(element, attr::TARGET_PACKAGE);
        component.meta_data = self.meta_data(tree);
        self.manifest.components.push(component);
    }

    fn class_name(&mut self, element: &Element, attr: Attr) -> Option<String> {
        let name = self.text(element, attr)?;
        if name.is_empty() {
            self.fault(
                Levels::ALL,
                MALFORMED,
                format!("Empty class name in package {}", self.manifest.package),
            );
            return None;
        }
        if name.contains('.') && !name.starts_with(|first| matches!(first, '.' | 'a'..='z')) {
            let text = format!("Bad class name {name} in package {}", self.manifest.package);
            self.fault(install::LOWERCASE_CLASS_NAMES, MALFORMED, text);
        }
        Some(self.manifest.expand(&name))
    }

    fn library(&mut self, kind: LibraryKind, element: &Element) {
        let Some(name) = self.text(element, attr::NAME) else { return };
        let required = self.flag(element, attr::REQUIRED, true).contains(Api::NEWEST.level());
        self.manifest.libraries.push(UsesLibrary { kind, name, required });
    }

    fn meta_data(&mut self, parent: &[Element]) -> Vec<MetaData> {
        let elements = children(parent).map(|tree| &tree[0]).filter(|element| &*element.name == "meta-data");
        let read = |element: &Element| {
            let value = element.android(attr::RESOURCE).or(element.android(attr::VALUE))?.clone();
            Some(MetaData { name: self.text(element, attr::NAME)?, value })
        };
        elements.filter_map(read).collect()
    }

    fn fault(&mut self, levels: Levels, code: &'static str, text: String) {
        self.manifest.faults.push(Fault { levels, code, text });
    }

    fn value(&mut self, element: &Element, attr: Attr, api: Api) -> Option<Value> {
        let value = match element.android(attr).filter(|_| self.text_bytes <= XML_TEXT_BYTES)? {
            &Value::Reference(id) => self.resolve(id, element, attr, api)?,
            value => value.clone(),
        };
        self.text_bytes += value.text().map_or(0, |text| text.len() + self.manifest.package.len());
        Some(value)
    }

    fn resolve(&mut self, id: u32, element: &Element, attr: Attr, api: Api) -> Option<Value> {
        let resolved = (self.resources)().and_then(|table| table.resolve(id, api));
        if resolved.is_none() && api == Api::NEWEST {
            self.manifest
                .unresolved
                .push(format!("android:{}=\"@{id:#010x}\" on <{}>", attr.name, element.name));
        }
        resolved
    }

    fn text(&mut self, element: &Element, attr: Attr) -> Option<String> {
        Some(self.value(element, attr, Api::NEWEST)?.text()?.to_owned())
    }

    fn list(&mut self, element: &Element, attr: Attr) -> Vec<String> {
        let text = self.text(element, attr).unwrap_or_default();
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    fn integer(&mut self, element: &Element, attr: Attr) -> Option<u32> {
        match self.value(element, attr, Api::NEWEST)? {
            Value::Integer(value) => Some(value),
            _ => None,
        }
    }

    /// The levels at which a boolean attribute is true.
    fn flag(&mut self, element: &Element, attr: Attr, default: bool) -> Levels {
        if !matches!(element.android(attr), Some(Value::Reference(_))) {
            let is_true = element.android(attr).and_then(boolean).unwrap_or(default);
            return if is_true { Levels::ALL } else { Levels::NONE };
        }
        let is_false =
            |&api: &Api| !self.value(element, attr, api).as_ref().and_then(boolean).unwrap_or(default);
        Levels::ALL.iter().filter(is_false).fold(Levels::ALL, |levels, api| levels - Levels::only(api))
    }

    fn is_set(&mut self, element: &Element, attr: Attr) -> bool {
        Api::NEWEST.has(self.flag(element, attr, false))
    }
}

/// As `TypedArray.getBoolean`, which also takes text.
fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Integer(value) => Some(*value != 0),
        Value::Text(text) => Some(matches!(&**text, "1" | "true" | "TRUE")),
        _ => None,
    }
}

impl Component {
    fn new(kind: ComponentKind, class: String, enabled: Levels, element: &Element) -> Self {
        Self {
            kind,
            class,
            enabled,
            split_name: None,
            target_package: None,
            meta_data: Vec::new(),
            line: element.line,
        }
    }
}
