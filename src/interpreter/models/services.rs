//! `java.util.ServiceLoader`, which reads the app's own `META-INF/services`.

use super::iterator::{ITERATOR, Supply};
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Ref, Stop, Value};
use crate::java::DescriptorBuf;
use crate::linker::ClassId;
use crate::loader::LoaderId;

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let ("load", "Class,ClassLoader") = call.signature() else { return UNMODELLED };
    let service = vm.class_of(call[0])?;
    // The platform may provide a service of its own.
    if vm.is_platform(service) || call[1] == Value::NULL {
        return UNMODELLED;
    }
    let providers = vm.providers(service, vm.loader_of(call[1])?).ok_or(Stop::Unknown)?.into();
    vm.make("java/util/ServiceLoader", Body::Services { providers, made: Vec::new() })
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("iterator", "") => vm.iterator(&ITERATOR, call.receiver()?, Supply::Live),
        _ => UNMODELLED,
    }
}

impl Vm<'_, '_> {
    /// The classes that the loader's service files list; `None` unless all are there and fit.
    pub(in crate::interpreter) fn providers(
        &mut self,
        service: ClassId,
        loader: LoaderId,
    ) -> Option<Vec<ClassId>> {
        let (linker, mut providers) = (self.linker, indexmap::IndexSet::new());
        let name = format!("META-INF/services/{}", linker.binary_name(service));
        for (_, element) in linker.loaders.find_resources(loader, &name).ok()? {
            let input = element.input.as_ref()?;
            let bytes = input.archive()?.read(input.resource(&name, linker.api())?).ok()?;
            self.budget.owe(bytes.len());
            let lines = str::from_utf8(&bytes).ok()?.lines().filter_map(|line| line.split('#').next());
            for name in lines.map(str::trim).filter(|name| !name.is_empty()) {
                let class = linker.try_class(loader, DescriptorBuf::from_binary_name(name).get()).result.ok();
                providers.insert(class.filter(|&class| self.is_subtype(class, service) == Some(true))?);
            }
        }
        Some(providers.into_iter().collect())
    }

    /// The provider at this position, which is made when it is first reached.
    pub(super) fn provider(&mut self, services: Ref, position: usize) -> Flow<Value> {
        let Body::Services { providers, made } = &self.heap[services].body else { return UNMODELLED };
        if let Some(&provider) = made.get(position) {
            return Ok(provider);
        }
        let constructor = self.default_constructor(*providers.get(position).ok_or(Stop::Unknown)?)?;
        if !constructor.flags.is_public() || !self.linker.class(constructor.class).flags.is_public() {
            return UNMODELLED;
        }
        let provider = match self.new_instance(constructor, &[]) {
            Err(Stop::Throw(_)) => return Err(self.give_up("a service provider's constructor throws")),
            provider => provider?,
        };
        let Body::Services { made, .. } = self.body_mut(services) else { return UNMODELLED };
        made.push(provider);
        Ok(provider)
    }
}
