//! Class initialization.

mod record;

use indexmap::IndexMap;

pub use record::{CodeSite, FieldRecord, FieldValue, InitRecord, InitStep};

use super::{Outcome, Runtime};
use crate::Error;
use crate::dex::debug_info::line_at;
use crate::explain::{Explainer, Hint, Location, names};
use crate::interpreter::{
    Doubt, Ending, Interpreter, Observed, Run, Site, StaticField, Step, Trigger, Verdict,
};
use crate::java::names::binary_name;
use crate::linker::{ClassId, Linker, Method, Reference, Target};
use crate::loader::LoaderId;
use crate::native::LibraryFiles;

/// Initializes classes in one process, whose static fields and objects last as long as it does.
pub struct Initializer<'r, 'a> {
    linker: &'r Linker<'a>,
    explainer: &'r Explainer<'a>,
    interpreter: Interpreter<'r, 'a>,
    asked: LoaderId,
}

impl<'a> Runtime<'a> {
    /// Lends `run` an [`Initializer`], to which no class is initialized yet.
    ///
    /// ```
    /// # use dexload::{App, FieldValue, Options, Runtime};
    /// let app = App::open("testdata/init/app.dex", &Options::default())?;
    /// let record = Runtime::new(&app).initializing(|initializer| initializer.initialize("life.Parent"))?;
    /// assert_eq!(record.fields["count"].value, Some(FieldValue::Integer(3)));
    /// # Ok::<(), dexload::Error>(())
    /// ```
    pub fn initializing<T>(&mut self, run: impl FnOnce(&mut Initializer<'_, 'a>) -> T) -> T {
        let (linker, files) = (&self.linker, LibraryFiles::default());
        let interpreter = Interpreter::new(linker, &mut self.history, &files);
        run(&mut Initializer { linker, explainer: &self.explainer, interpreter, asked: self.asked })
    }
}

impl<'a> Initializer<'_, 'a> {
    /// `Class.forName(name, true, loader)`.
    pub fn initialize(&mut self, name: &str) -> Result<InitRecord<'a>, Error> {
        let name = binary_name(name);
        let run = self.interpreter.for_name(self.asked, self.dex_name(&name))?;
        Ok(self.record(name, None, run))
    }

    /// Initializes a class and calls its static method, given as `com.Foo.run`. The method takes no
    /// argument, or is a `main`, which gets an empty array.
    pub fn call(&mut self, qualified: &str) -> Result<InitRecord<'a>, Error> {
        let bare = qualified.trim().split('(').next().unwrap_or_default();
        let (class, wanted) = (bare.rsplit_once("->").or_else(|| bare.rsplit_once(['.', '#'])))
            .ok_or_else(|| Error::Usage(format!("`{qualified}` names no method: write CLASS.METHOD")))?;
        let (linker, class, mut called) = (self.linker, binary_name(class), None);
        let choose =
            |class| callable(linker, class, wanted).inspect(|&it| called = Some(names::method(linker, it)));
        let run = self.interpreter.call_static(self.asked, self.dex_name(&class), choose)?;
        Ok(self.record(class, called.or(Some(wanted.to_owned())), run))
    }

    fn dex_name<'n>(&self, source: &'n str) -> &'n str
    where
        'a: 'n,
    {
        names::obfuscated(self.linker.loaders, self.asked, source).unwrap_or(source)
    }

    fn record(&self, class: String, method: Option<String>, run: Run) -> InitRecord<'a> {
        let loaders = self.linker.loaders;
        let (outcome, stack) = self.outcome(&run);
        let mut fields = IndexMap::new();
        for field in &run.fields {
            let (name, record) = self.field(field);
            // An obfuscator may give one name to fields of several types.
            fields.insert(
                if fields.contains_key(&name) { format!("{name}:{}", record.descriptor) } else { name },
                record,
            );
        }
        InitRecord {
            api: self.linker.api(),
            class,
            method,
            outcome,
            location: run.class.map(|class| Location::of(loaders, class)).unwrap_or_default(),
            initialized: run.initialized.iter().map(|&class| names::class(loaders, class)).collect(),
            exact: run.is_exact,
            past_limit: run.is_past_limit,
            fields,
            returned: run.returned.as_ref().map(|value| self.value(value)),
            steps: self.steps(&run.steps),
            stack,
            assumed: self.sites(&run.assumed),
            warnings: self.warnings(&run),
            partial_output: (!run.is_output_known).then(|| run.output.clone()),
            output: run.is_output_known.then_some(run.output),
        }
    }

    fn outcome(&self, run: &Run) -> (Outcome, Vec<CodeSite>) {
        match &run.verdict {
            Verdict::Completes => (Outcome::OK, Vec::new()),
            Verdict::Throws(thrown) => {
                let mut hints = thrown
                    .cause
                    .as_ref()
                    .map(|it| self.explainer.explain(self.linker, it))
                    .unwrap_or_default();
                let library = run
                    .library_failure
                    .iter()
                    .filter(|_| thrown.throwable.is(crate::Throwable::UNSATISFIED_LINK));
                hints.extend(library.map(|(reason, fix)| Hint::new("library", reason).fix(fix)));
                (Outcome::throws(thrown.throwable.clone(), hints), self.sites(&thrown.stack))
            }
            Verdict::CannotTell(Doubt { site, reason, source }) => {
                let source =
                    source.map(|it| format!(", which comes from {}", self.site(it))).unwrap_or_default();
                (Outcome::cannot_tell(format!("{reason}{source}")), self.sites(site.as_slice()))
            }
        }
    }

    fn field(&self, field: &StaticField) -> (String, FieldRecord) {
        let (linker, class) = (self.linker, field.field.class);
        let member = linker.field_name(field.field);
        let descriptor = member.signature.to_string();
        let mapping = names::mapping(linker.loaders, linker.class(class).loader);
        let record = FieldRecord {
            descriptor: mapping.map(|it| it.source_descriptor(&descriptor)).unwrap_or(descriptor),
            prepared: self.value(&field.prepared),
            constant: field.constant.as_ref().map(|it| self.value(it)),
            value: field.value.as_ref().map(|it| self.value(it)),
            text: if let Some(Observed::Long(long)) = field.value { Some(long.to_string()) } else { None },
            unknown_from: field.source.map(|site| self.site(site)),
        };
        (names::declared(linker, class, member), record)
    }

    fn value(&self, value: &Observed) -> FieldValue {
        match *value {
            Observed::Null => FieldValue::Null,
            Observed::Boolean(it) => FieldValue::Boolean(it),
            Observed::Int(it) => FieldValue::Integer(it.into()),
            Observed::Long(it) => FieldValue::Integer(it),
            Observed::Char(it) => FieldValue::Char(it),
            Observed::Float(it) => FieldValue::Float(it),
            Observed::Double(it) => FieldValue::Double(it),
            Observed::String(ref it) => FieldValue::String(it.clone()),
            Observed::Object(ref class, ref summary) => {
                let mappings = names::visible_mappings(self.linker.loaders, self.asked);
                let class = mappings.into_iter().find_map(|it| it.source_class(class)).unwrap_or(class);
                FieldValue::Object { class: class.to_owned(), summary: summary.clone() }
            }
        }
    }

    /// Leaves out the classes that had nothing to run, and set off nothing.
    fn steps(&self, steps: &[Step]) -> Vec<InitStep> {
        let mut kept: Vec<&Step> = Vec::new();
        for step in steps.iter().rev() {
            let has_children = kept.last().is_some_and(|next| next.depth > step.depth);
            if has_children
                || step.has_initializer
                || step.ending != Ending::Initialized
                || step.trigger == Trigger::Asked
            {
                kept.push(step);
            }
        }
        kept.into_iter().rev().map(|step| self.step(step)).collect()
    }

    fn step(&self, step: &Step) -> InitStep {
        let loaders = self.linker.loaders;
        let (trigger, at) = match step.trigger {
            Trigger::Asked => ("asked", None),
            Trigger::Superclass => ("superclass", None),
            Trigger::Interface => ("interface", None),
            Trigger::Instruction(site) => ("instruction", Some(self.site(site))),
        };
        let ending = match step.ending {
            Ending::Initialized => "initialized",
            Ending::Unsure => "unsure",
            Ending::Cycle => "cycle",
            Ending::FailedEarlier => "failed-earlier",
            Ending::Rejected => "rejected",
            Ending::ConstraintBroken => "constraint",
            Ending::SupertypeFailed => "supertype-failed",
            Ending::Threw => "threw",
        };
        let (class, loader) =
            (names::class(loaders, step.class), loaders[loaders.loader_of(step.class)].name().into());
        InitStep { depth: step.depth, class, loader, trigger, at, clinit: step.has_initializer, ending }
    }

    fn warnings(&self, run: &Run) -> Vec<Hint> {
        let linker = self.linker;
        let early = run.read_early.iter().map(|early| {
            let (field, site) = (names::qualified_field(linker, early.field), self.site(early.read_at));
            Hint::new(
                "read-before-set",
                format!("{field} was read before it was set, and gave zero or null to {site}"),
            )
            .fix("set the field before the code that leads there, or move it to a class outside the cycle")
        });
        let deadlocks = run.deadlocks.iter().map(|cycle| {
            let classes: Vec<_> =
                cycle.iter().chain(cycle.first()).map(|&it| names::class(linker.loaders, it)).collect();
            let text = format!(
                "two threads that enter the cycle {} at different classes can deadlock",
                classes.join(" -> ")
            );
            Hint::new("deadlock", text).fix("move the static fields that close the cycle to a holder class")
        });
        early.chain(deadlocks).collect()
    }

    fn sites(&self, sites: &[Site]) -> Vec<CodeSite> {
        sites.iter().map(|&site| self.site(site)).collect()
    }

    fn site(&self, Site { method, pc }: Site) -> CodeSite {
        let (linker, loaders) = (self.linker, self.linker.loaders);
        let (class, mut line, mut text) = (names::class(loaders, method.class), None, String::new());
        if let Some((cache, code)) = linker.dex_cache(method.class).zip(linker.code(method)) {
            let instruction = code.instruction(pc);
            line = line_at(cache.dex, &code, pc).filter(|_| names::mapping(loaders, cache.loader).is_none());
            text = match Reference::of(instruction, cache.dex)
                .map(|it| cache.resolve(method.class, it).result)
            {
                Some(Ok(Target::Class(class))) => names::class(loaders, class),
                Some(Ok(Target::Field(field))) => names::qualified_field(linker, field),
                Some(Ok(Target::Method(method))) => names::qualified_method(linker, method),
                _ => instruction.reference(cache.dex).unwrap_or_default(),
            };
            text = format!("{} {text}", instruction.opcode.name).trim_end().to_owned();
        }
        CodeSite { class, method: names::method(linker, method), pc, line, instruction: text }
    }
}

/// The static method with this source name that `--call` can run, in the class or a superclass.
fn callable(linker: &Linker<'_>, class: ClassId, wanted: &str) -> Result<Method, Error> {
    let methods = linker
        .superclasses(class)
        .filter(|&it| linker.class(it).class_def().is_some())
        .flat_map(|it| linker.methods(it));
    let name_of = |method| names::method(linker, method).split('(').next().unwrap_or_default().to_owned();
    let can_run = |&method: &Method| {
        let parameters: Vec<_> = linker.method_name(method).signature.parameters().collect();
        let fits =
            parameters.is_empty() || parameters == ["[Ljava/lang/String;"] && name_of(method) == "main";
        fits && method.flags.is_static() && !method.flags.is_constructor()
    };
    let runnable: Vec<_> = methods.filter(can_run).collect();
    runnable.iter().copied().find(|&method| name_of(method) == wanted).ok_or_else(|| {
        let (class, names) =
            (names::class(linker.loaders, class), runnable.iter().take(10).map(|&it| name_of(it)));
        let others = if runnable.is_empty() {
            "it has none".into()
        } else {
            format!("it has {}", names.collect::<Vec<_>>().join(", "))
        };
        Error::Usage(format!(
            "{class} has no static method `{wanted}` that takes no argument or is a main; {others}"
        ))
    })
}
