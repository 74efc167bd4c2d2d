//! What `missing-method`, `missing-field` and `new-api` have in common: a member that a class lacks.

use super::{Rule, missing_field, missing_method, new_api};
use crate::boot::table::{self, Tier};
use crate::check::analysis::Analysis;
use crate::check::program::Release;
use crate::check::suspect::Problem;
use crate::check::{Basis, NeededMember};
use crate::dex::ClassDefIdx;
use crate::explain::{Location, names, nearest_member};
use crate::java::Descriptor;
use crate::linker::{Definition, Failure, Linker, MemberName, Method, Reference, Target};
use crate::loader::{ClassId, LoaderId};
use crate::platform::Levels;

/// A member that an instruction names.
pub struct Missing<'m, 'a> {
    pub analysis: &'m Analysis<'m, 'a>,
    pub release: &'m Release<'a>,
    pub referrer: Method,
    /// The class that the instruction names.
    pub class: ClassId,
    pub member: MemberName<'a>,
    pub failure: &'m Failure,
}

impl<'a> Missing<'_, 'a> {
    fn linker(&self) -> &Linker<'a> {
        &self.release.linker
    }

    fn loader(&self) -> LoaderId {
        self.linker().loaders.loader_of(self.referrer.class)
    }

    /// `run(I)V` or `count`, in the source.
    fn source_member(&self) -> String {
        let (linker, loaders) = (self.linker(), self.linker().loaders);
        let mapping =
            names::mapping(loaders, loaders.loader_of(self.class)).or(names::mapping(loaders, self.loader()));
        names::member(mapping, linker.class(self.class).descriptor, self.member)
    }

    /// `com.Foo.run(I)V` or `com.Foo.count`.
    pub fn subject(&self) -> String {
        format!("{}.{}", names::class(self.linker().loaders, self.class), self.source_member())
    }

    /// As a keep rule lists it.
    fn keep_clause(&self) -> NeededMember {
        let source = |descriptor| names::named_class(self.linker().loaders, self.loader(), descriptor);
        NeededMember::new(&self.source_member(), self.member, source)
    }

    pub fn diagnose(&self) -> Problem {
        if let Some((since, is_hidden)) = self.arrival() {
            let (class, api) = (self.linker().class(self.class), self.linker().api());
            // A class that devices had before it was public may have had any of its members.
            let was_hidden =
                matches!(class.definition, Definition::Outline(outline) if outline.since() > api.level());
            let title = format!(
                "Members of {} were added in API {since}",
                names::class(self.linker().loaders, self.class)
            );
            return new_api::problem(self.subject(), since, is_hidden || was_hidden).caused_by(title);
        }
        if self.member.is_field() { missing_field::problem(self) } else { missing_method::problem(self) }
    }

    /// The release from which the platform has it, and whether it is hidden there.
    fn arrival(&self) -> Option<(u32, bool)> {
        let (program, descriptor) = (self.analysis.program, self.linker().descriptor(self.class));
        let later = Levels::since(self.linker().api().level() + 1);
        // The class is looked up again, since a later release may have its own in place of the app's stub.
        let answers = program.answers(later, |release, levels| {
            let linker = &release.linker;
            let class = linker.try_class(self.loader(), descriptor.get()).within(levels).ok()?;
            let outline = match self.member.is_field() {
                true => linker.field_outline(linker.find_field(class, self.member).within(levels).ok()?),
                false => linker.method_outline(linker.find_method(class, self.member).within(levels).ok()?),
            };
            outline.map(|it| (it.since, it.hidden))
        });
        let (first, (since, is_hidden)) =
            answers.filter_map(|it| Some((it.levels.iter().next()?, it.answer?))).min()?;
        Some((first.level().max(since), is_hidden))
    }

    /// For a member of the platform that is there, and that the instruction can use only on later releases.
    pub fn opened_later(&self, reference: Reference, subject: &str) -> Option<Problem> {
        let (program, class) = (self.analysis.program, self.release.class_no(self.referrer.class)?);
        let answers = program.answers(Levels::since(self.linker().api().level() + 1), |release, levels| {
            let resolved = program.dex_cache(release, class)?.resolve(program.id(release, class), reference);
            let owner = resolved.within(levels).ok().and_then(Target::class)?;
            release.class_no(owner).is_none().then_some(())
        });
        let since = answers.filter_map(|it| it.answer.and(it.levels.iter().next())).min()?;
        Some(new_api::problem(subject.to_owned(), since.level(), false))
            .filter(|_| self.release.class_no(self.class).is_none())
    }

    pub fn problem(&self, rule: Rule) -> Problem {
        let keep = self.keep_clause();
        let (linker, loaders, subject) = (self.linker(), self.linker().loaders, self.subject());
        let (owner, member) = (names::class(loaders, self.class), self.source_member());
        if let Failure::CannotTell(_) = self.failure {
            let what = format!(
                "The members of {owner} are not all known, since it is, or extends, a class outside the SDK"
            );
            let problem = Problem::new(rule, subject, &what, "name a device's boot jars with --boot");
            return problem.caused_by(what).at_most(Basis::Unlisted);
        }
        let place = Location::of(loaders, self.class);
        let (title, fix) = match (self.loser_that_has_it(), super::host_of(loaders, self.loader())) {
            (Some(loser), _) => (
                format!(
                    "The {owner} in {place} wins over the one in {}, and lacks members",
                    Location::of(loaders, loser)
                ),
                "package one version of the class, or relocate one copy to another package".to_owned(),
            ),
            _ if self.release.class_no(self.class).is_none() => (
                format!("The platform's {owner} lacks members that are used"),
                "compile against Android's SDK (not the JDK), and use what it has".to_owned(),
            ),
            (None, Some(host))
                if loaders.source_of(self.class).is_some_and(|it| loaders.element_of(it).path == host) =>
            {
                (
                    format!("The {owner} in {place} lacks members that are used"),
                    format!(
                        "compile against the version that {host} has, or keep it when that is shrunk\n-keep class {owner} {{ {keep} }}"
                    ),
                )
            }
            (None, _) => (
                format!("The {owner} in {place} lacks members that are used"),
                "package the version of the class that its user was compiled against".to_owned(),
            ),
        };
        let problem = Problem::new(rule, subject, format!("{owner}, from {place}, has no {member}"), fix)
            .caused_by(title);
        let problem = Problem {
            nearest: nearest_member(linker, self.class, self.member).map(|it| it.member),
            ..problem
        };
        match self.may_be_hidden() {
            true => problem
                .doubted(Basis::Unsettled, "it may be a hidden member, which the boot table does not list"),
            false => problem,
        }
    }

    /// Whether the class is one of which devices have more members than the SDK shows, and nothing
    /// suggests that this member came from elsewhere or was removed.
    fn may_be_hidden(&self) -> bool {
        let (linker, class) = (self.linker(), self.linker().class(self.class));
        let is_library =
            table::find(class.descriptor).is_some_and(|it| matches!(table::tier(it), Tier::Library(_)));
        matches!(class.definition, Definition::Outline(_))
            && !linker.loaders.is_jvm()
            && !is_library
            && self.loser_that_has_it().is_none()
            && linker.levels_of_member(self.class, self.member).is_empty()
    }

    /// A copy of the class that the referrer may have been compiled with.
    fn loser_that_has_it(&self) -> Option<ClassId> {
        let loaders = self.linker().loaders;
        let descriptor: Descriptor<'_> = loaders.element_descriptor(self.class);
        let mut copies =
            loaders.declared().iter().flat_map(|loader| loaders.definitions(loader.id, descriptor));
        copies.find(|&copy| {
            let Some((source, dex)) =
                loaders.source_of(copy).and_then(|source| Some((source, source.dex()?)))
            else {
                return false;
            };
            let data = dex.class_def(ClassDefIdx(source.index_of(copy))).data();
            let fields = data
                .fields()
                .map(|it| MemberName::of_field(dex, it.index))
                .filter(|_| self.member.is_field());
            let methods = data
                .methods()
                .map(|it| MemberName::of_method(dex, it.index))
                .filter(|_| !self.member.is_field());
            copy != self.class && fields.chain(methods).any(|name| name.matches(self.member))
        })
    }
}
