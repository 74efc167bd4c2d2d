//! The classes that manifests and plugin frameworks name.

use std::sync::Arc;

use super::{Named, Role, apps, loader_of, place};
use crate::check::guards::When;
use crate::loader::{ClassLoaders, LoaderId};
use crate::manifest::{Component, ComponentKind};
use crate::package::{Apk, InstalledApp};
use crate::platform::{Levels, install};

const MANIFEST: Option<&str> = Some("AndroidManifest.xml");

pub fn named(loaders: &ClassLoaders) -> Vec<Named> {
    let mut named = Vec::new();
    for owner @ (_, app) in apps(loaders) {
        for apk in &app.apks {
            named.extend(apk.manifest.components.iter().map(|it| component(loaders, owner, apk, it)));
            named.extend(meta_data(loaders, loader_of(loaders, owner, apk), apk));
        }
    }
    for loader in loaders.iter() {
        let app = loader.spec.files().next().map_or(loader.name(), |file| file.path());
        named.extend(loader.spec.entry_points.iter().map(|entry| Named {
            class: entry.class.clone(),
            loader: loader.id,
            role: Role::Plugin(entry.named_by.clone()),
            place: place(loaders, loader.id, app, None, 0),
            when: When::ALWAYS,
            resource: None,
        }));
    }
    named
}

fn component(
    loaders: &ClassLoaders,
    owner: (LoaderId, &Arc<InstalledApp>),
    apk: &Apk,
    component: &Component,
) -> Named {
    let split = component
        .split_name
        .as_ref()
        .map(|name| (name, owner.1.apks.iter().find(|it| it.split() == Some(name))));
    let (holder, role) = match split {
        Some((name, None)) => (apk, Role::InAbsentSplit(component.kind, name.clone())),
        Some((_, Some(split))) => (&**split, Role::Component(component.kind)),
        None => (apk, Role::Component(component.kind)),
    };
    let is_factory = component.kind == ComponentKind::AppComponentFactory;
    let levels = if is_factory { install::APP_COMPONENT_FACTORY } else { Levels::ALL };
    let loader = loader_of(loaders, owner, holder);
    Named {
        class: component.class.clone(),
        loader,
        role,
        place: place(loaders, loader, apk.path(), MANIFEST, component.line),
        when: When { may: levels, sure: levels & component.enabled },
        resource: None,
    }
}

fn meta_data(loaders: &ClassLoaders, loader: LoaderId, apk: &Apk) -> impl Iterator<Item = Named> {
    let of_components = apk.manifest.components.iter().flat_map(|component| &component.meta_data);
    let texts =
        apk.manifest.meta_data.iter().chain(of_components).flat_map(|it| [Some(&*it.name), it.value.text()]);
    // A name may have a prefix, as in `some.registry:com.example.Registrar`.
    let names = texts.flatten().filter_map(|text| text.rsplit(':').next()).filter(|name| name.contains('.'));
    names.map(move |name| Named {
        class: name.to_owned(),
        loader,
        role: Role::MetaData,
        place: place(loaders, loader, apk.path(), MANIFEST, 0),
        when: When::ALWAYS,
        resource: None,
    })
}
