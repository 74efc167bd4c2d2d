//! What a guest needs from its host, as rules for R8 or ProGuard.

use crate::check::{HostNeeds, NeededMember};
use crate::report::escaped;

pub fn render(needs: &HostNeeds) -> String {
    let mut rules = format!("# What the host must keep for {}.\n", escaped(needs.guests.join(", ")));
    for need in &needs.classes {
        let class = name(&need.class);
        if need.members.is_empty() {
            rules += &format!("-keep class {class}\n");
            continue;
        }
        // A member's descriptor would change if a class in it were renamed.
        rules += &format!("-keep,includedescriptorclasses class {class} {{\n");
        rules.extend(need.members.iter().map(|it| format!("    {};\n", member(it))));
        rules += "}\n";
    }
    rules
}

fn member(member: &NeededMember) -> String {
    match member {
        NeededMember::Field { name: field, field_type } => {
            format!("{} {}", type_name(field_type), name(field))
        }
        NeededMember::Method { name: method, parameters, return_type } => {
            let parameters = Vec::from_iter(parameters.iter().map(|it| type_name(it))).join(", ");
            match &**method {
                "<init>" => format!("<init>({parameters})"),
                _ => format!("{} {}({parameters})", type_name(return_type), name(method)),
            }
        }
    }
}

fn type_name(text: &str) -> String {
    let element = text.trim_end_matches("[]");
    name(element) + &text[element.len()..]
}

/// A dex allows characters that the rules' syntax gives a meaning. The wildcard `?` stands for each.
fn name(text: &str) -> String {
    let is_plain =
        |index, it: char| it.is_alphanumeric() || matches!(it, '.' | '_' | '$') || it == '-' && index > 0;
    text.char_indices().map(|(index, it)| if is_plain(index, it) { it } else { '?' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_start_a_rule_of_its_own() {
        assert_eq!(name("a {}\n-include x"), "a????-include?x");
        assert_eq!(
            [name("-$$Nest$m"), name("box-impl"), type_name("a.É[][]")],
            ["?$$Nest$m", "box-impl", "a.É[][]"]
        );
    }
}
